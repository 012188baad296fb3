"""What every process of paretoq needs of its machine: settings, logs, cores and lifelines."""
