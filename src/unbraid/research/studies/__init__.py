"""The analyses of Ma et al. (2022, 5.2 and A.1), for any thread model or saved predictions."""
