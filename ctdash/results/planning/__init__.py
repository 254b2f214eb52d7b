"""What a planned study or experiment would find."""
