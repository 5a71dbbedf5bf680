"""Addresses: parsing, hosts and scope."""
