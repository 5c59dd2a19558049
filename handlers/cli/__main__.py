"""`python -m handlers.cli`, for hosts that install the requirements but not the package."""

from handlers.cli import main

raise SystemExit(main())
