"""What every part of paretoq agrees on: manifests, wire models, errors, exact numbers, checks and settings."""
