from contextcap.action.step import main

raise SystemExit(main())
