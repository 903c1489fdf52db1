"""The figures of a table of responses, which the chapters and ``natstat analyze`` both show."""
