"""The public functions and classes, which `unbraid` exports."""
