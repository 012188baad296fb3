"""What callers and the service agree on: manifests, wire models, errors, limits and strict JSON."""
