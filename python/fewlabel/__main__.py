import sys

from fewlabel._cli.main import main

sys.exit(main())
