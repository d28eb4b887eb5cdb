"""Fetching, checking, preparing and generating data."""
