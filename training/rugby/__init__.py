"""Fitting and scoring Rugby-Bot, and its season views."""
