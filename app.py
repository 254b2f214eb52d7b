"""`python app.py` serves the dashboard; a WSGI server takes `app:server`, which answers localhost only."""

from ctdash.web.app import create_app
from ctdash.web.serving import serve

app = create_app()
server = app.server

if __name__ == "__main__":
    serve()
