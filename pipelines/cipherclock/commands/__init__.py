"""What each command and each stage of dvc.yaml does, once its options are read."""
