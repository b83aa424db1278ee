"""The stages `notebooks` and `report`."""
