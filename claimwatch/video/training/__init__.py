"""Fit and compare stance models on MultiClimate."""
