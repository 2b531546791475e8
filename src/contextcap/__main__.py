from contextcap.cli import main

raise SystemExit(main())
