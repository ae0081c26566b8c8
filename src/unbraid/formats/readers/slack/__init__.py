"""Slack's exports."""
