"""The gRPC client that every Python bot uses, the built-in ones too."""
