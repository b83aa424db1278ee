"""The parts of a recommendation, which `report.recommend` puts together."""
