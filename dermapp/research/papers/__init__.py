"""Reruns the four papers: one runner, and one file of experiments a paper."""
