"""What is known of other tools' files."""
