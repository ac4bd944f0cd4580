"""The page: a Starlette application, its worker processes, and the files that the browser is sent."""
