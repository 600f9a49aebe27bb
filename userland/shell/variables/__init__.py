"""Shell variables: their values, attributes and scopes."""
