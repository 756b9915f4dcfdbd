"""Chooses the features that explain the labels of a fit."""
