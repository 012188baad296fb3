-- Redis's clock. Like every script, this also checks the format version.
return NOW
