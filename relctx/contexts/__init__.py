"""The analyses of a study's contexts."""
