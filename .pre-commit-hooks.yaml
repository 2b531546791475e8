# Each hook judges the whole repository: a commit that only deletes a file, or only adds a
# symlink, passes no file names. `verbose` shows the warnings of a hook that passes.
- id: contextcap
  name: contextcap
  description: Runs every rule.
  entry: contextcap-hook
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: contextcap-compliance
  name: contextcap compliance
  description: Runs the six compliance rules, as strictly as `contextcap compliance`.
  entry: contextcap-compliance
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: contextcap-line-length
  name: contextcap line length
  description: Runs the rules about the number and length of lines.
  entry: contextcap-line-length
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: contextcap-imports
  name: contextcap imports
  description: Runs the rules about imports and symlinks.
  entry: contextcap-imports
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: contextcap-duplicates
  name: contextcap duplicates
  description: Runs the rule about repeated passages.
  entry: contextcap-duplicates
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
- id: contextcap-tokens
  name: contextcap tokens
  description: Runs every rule about size in tokens or bytes.
  entry: contextcap-tokens
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
