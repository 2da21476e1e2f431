# The tools with which agents work on local files. Each entry is a regular expression for a
# whole name, which is read without its namespace and in snake case: mcp__fs__readFile is read_file.
# Shells are named in internal/text/value/program.go, since the checks need them too.

reads:
  - read|grep|glob|ls|list|notebook_read|lsp                      # Claude Code, opencode
  - search_file_content|grep_search|read_many_files               # Gemini CLI
  - list_code_definition_names                                    # Cline
  - directory_tree|list_directory_with_sizes                      # the MCP file server
  - (file|fs)_(read|view|search|grep|list)(er)?|ripgrep|rg|cat|(codebase|code)_search
  - (read|view|cat|open|get|show|load|search|find|grep|list|glob)_((text|local|source|multiple|in)_)?(files?|dir|directory|code|codebase)(_(contents?|lines|range|text))?

writes:
  - write|edit|multi_?edit|notebook_edit|patch                    # Claude Code, opencode
  - apply_patch|apply_diff                                        # Codex, Roo Code
  - replace|write_file|edit_file                                  # Gemini CLI, the MCP file server
  - write_to_file|replace_in_file                                 # Cline
  - str_replace(_editor|_based_edit_tool)?|text_editor|file_editor|fs_write

# A cloud drive's tools have such names too, so these count only if an argument's name has "path" in it.
writes_with_path:
  - (write|edit|create|save|update|modify|overwrite|patch|append|insert|replace)_(\w+_)?files?(_contents?)?
  - file_(write|edit|create|save|update|append)(r|er)?|search_(and_)?replace|insert_content

# Mail and CRM tools have these names too. In a namespace, they count only if it has one
# of the words below, or if an argument is named file_path.
generic: [read, list, write, edit, patch, replace, exec]
local_namespaces: [filesystem, fs, file, files, editor, workspace, project, code, ide, acp, local, disk, container, sandbox, shell, terminal, functions, tools, default_api]

# These bring no outside text into a conversation, so they are not the source of a finding.
bookkeeping:
  - update_plan|todo_?(read|write)|write_todos|view_image

# A tool with one of these words in its name or its namespace works on someone else's files.
remote: [github, gitlab, gitea, bitbucket, drive, gdrive, onedrive, sharepoint, dropbox, box, s3, slack, notion, confluence, jira, gmail, outlook, web, browser, remote]

# A shell command that runs one of these programs reads from the network.
network: [curl, wget, gh, glab, http, https, xh, aria2c, lynx, w3m, links, elinks, nc, ncat, ssh, invoke-webrequest, invoke-restmethod, iwr, irm]

# These programs run the command that follows. Each is listed with those of its options that take a value.
wrappers:
  - sudo -u -g -h -p -D -R -U --user --group
  - doas -u
  - env -u -C --unset --chdir
  - timeout -s --signal
  - xargs -a -d -E -I --arg-file --delimiter
  - time -f -o
  - exec -a
  - stdbuf -i -o -e
  - nice
  - nohup
  - setsid
  - command
  - busybox
  - watch

# These take a command line as an argument.
interpreters: [sh, bash, zsh, dash, ksh, fish, pwsh, powershell, cmd]

# A file that the user mentions is put into the message after words like these.
mentions:
  - "Result of calling the Read tool:"   # Claude Code
  - "Content from (@.*:|referenced files ---)"  # Gemini CLI
  - "<file_content[^>]*>"                # Cline
