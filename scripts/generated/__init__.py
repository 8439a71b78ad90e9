"""Configurations that nobody picked: how they are made, judged and shrunk."""
