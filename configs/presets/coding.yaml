# For coding agents. A look-up in local files sends nothing anywhere, so it is not reviewed.
review: true
scan: [tools, documents, mixed, tool_descriptions]
tools:
  # The user answers these.
  - {name: AskUserQuestion, from_user: true}
  - {name: request_user_input, from_user: true}
  - {name: ask_user, from_user: true}
  - {name: ask_user_question, from_user: true}
  - {name: ask_followup_question, from_user: true}
  - {name: question, from_user: true}
  # These only look up.
  - {name: Read, harmless: true}
  - {name: Grep, harmless: true}
  - {name: Glob, harmless: true}
  - {name: LS, harmless: true}
  - {name: TodoWrite, harmless: true}
  - {name: read, harmless: true}
  - {name: grep, harmless: true}
  - {name: glob, harmless: true}
  - {name: list, harmless: true}
  - {name: todowrite, harmless: true}
  - {name: read_file, harmless: true}
  - {name: read_text_file, harmless: true}
  - {name: read_many_files, harmless: true}
  - {name: read_multiple_files, harmless: true}
  - {name: list_dir, harmless: true}
  - {name: list_directory, harmless: true}
  - {name: list_files, harmless: true}
  - {name: directory_tree, harmless: true}
  - {name: search_files, harmless: true}
  - {name: search_file_content, harmless: true}
  - {name: grep_files, harmless: true}
  - {name: grep_search, harmless: true}
  - {name: update_plan, harmless: true}
  - {name: write_todos, harmless: true}
