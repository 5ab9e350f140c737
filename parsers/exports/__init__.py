"""Files that a person brings: exports, logs and transcripts, recognised by their structure."""
