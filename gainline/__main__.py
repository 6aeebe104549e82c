import sys

from gainline.cli import main

sys.exit(main())
