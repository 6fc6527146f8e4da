"""Start the dashboard: python app.py [--port 8050] [--workspace DIR] [--no-browser]"""

import sys

from scorelens.commands.main import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
