"""What every layer uses: array types, errors, limits, progress and safe writing of files."""
