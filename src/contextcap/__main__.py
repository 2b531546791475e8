from contextcap.cli import console_main

raise SystemExit(console_main())
