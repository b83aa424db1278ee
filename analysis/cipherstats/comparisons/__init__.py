"""Ratios between libraries, settings, devices and campaigns."""
