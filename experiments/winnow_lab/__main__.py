"""The winnow-lab that pip installs. It uses the Winnow on the PATH."""
import sys

from .cli import main
from .installation import Installation


def run() -> int:
    return main(sys.argv[1:], Installation())


if __name__ == "__main__":
    sys.exit(run())
