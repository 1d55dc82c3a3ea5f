"""The jobs of the worker process, and its main function. Only that process imports this package."""
