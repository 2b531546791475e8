# Which `@path` tokens load a file.
import-chain-claude-md:
  agents: [claude, copilot]
  files:
    CLAUDE.md: &chain-start "$text\n@hop1.md\n"
    <<: &chain
      hop1.md: "$text\n@hop2.md\n"
      hop2.md: "$text\n@hop3.md\n"
      hop3.md: "$text\n@hop4.md\n"
      hop4.md: "$text\n@hop5.md\n"
      hop5.md: "$text\n@hop6.md\n"
      hop6.md: "$text\n@hop7.md\n"
      hop7.md: $text
import-chain-gemini-md:
  agents: [gemini]
  files: {GEMINI.md: *chain-start, <<: *chain}
import-chain-agents-md:
  agents: [claude, codex, copilot, opencode]
  files: {AGENTS.md: *chain-start, <<: *chain}

import-punctuation-claude-md:
  agents: [claude, copilot]
  files:
    CLAUDE.md: &punctuation |
      $text

      Read @period.md.

      Read @comma.md, then go on

      @colon.md: read it

      First @semicolon.md; and then @question.md? Last @cjk.md。

      (@paren.md)

      (also @close.md)

      **@bold.md**

      "@quote.md"

      @anchor.md#usage

      [@link.md](elsewhere)

      me@glued.md

      - @item.md

      > @quoted.md

      | File |
      |---|
      | @cell.md |

      # @heading.md
    <<: &punctuated
      "{period,comma,colon,semicolon,question,cjk,paren,close,bold}.md": $text
      "{quote,anchor,link,glued,item,quoted,cell,heading}.md": $text
import-punctuation-gemini-md:
  agents: [gemini]
  files: {GEMINI.md: *punctuation, <<: *punctuated}

import-code-claude-md:
  agents: [claude, copilot]
  files:
    CLAUDE.md: &code |
      $text

      Either `@span.md` or `open @spaced.md first`

      ```
      @fence.md
      ```

      ~~~
      @tilde.md
      ~~~

          @indent.md

      <!-- @comment.md -->

      Before <!-- @inline.md --> and after

      <div>
      @html.md
      </div>

      - Try `open @listspan.md first`

      @control.md
    <<: &in-code
      "{span,spaced,fence,tilde,indent,comment,inline,html,listspan,control}.md": $text
import-code-gemini-md:
  agents: [gemini]
  files: {GEMINI.md: *code, <<: *in-code}

import-targets-claude-md:
  agents: [claude, copilot]
  files:
    CLAUDE.md: &targets |
      $text

      Folders and patterns: @folder/ @pattern/*.md @*.md @windows\style.md

      Other types: @data.json @tool.py @notes.txt @rule.mdc @page.mdx @odd.xyz @logo.svg

      No extension: @Makefile @word @absent @implied

      Odd beginnings: @01-style.md @./02-style.md @.hidden/guide.md @_private.md @日本.md

      With a space: @two\ words.md
    <<: &targeted
      "{folder/one,pattern/one,star,windows/style,implied,two words}.md": $text
      "{data.json,tool.py,notes.txt,rule.mdc,page.mdx,odd.xyz,logo.svg,Makefile,word}": $text
      "{01-style,02-style,.hidden/guide,_private,日本}.md": $text
import-targets-gemini-md:
  agents: [gemini]
  files: {GEMINI.md: *targets, <<: *targeted}

import-twice-claude-md:
  agents: [claude, copilot]
  files:
    CLAUDE.md: &twice "$text\n@one.md\n@one.md\n@two.md\n"
    <<: &repeated {one.md: $text, two.md: "$text\n@one.md\n"}
import-twice-gemini-md:
  agents: [gemini]
  files: {GEMINI.md: *twice, <<: *repeated}

import-relative:
  agents: [claude, copilot]
  files:
    .claude/CLAUDE.md: "$text\n@beside.md\n@top-one.md\n"
    .github/copilot-instructions.md: "$text\n@beside.md\n@top-two.md\n"
    "{.claude/beside,.github/beside,top-one,top-two}.md": $text
import-from-symlink:
  agents: [claude, gemini, copilot]
  files:
    docs/real.md: "$text\n@by-link.md\n@by-target.md\n"
    "{by-link,docs/by-target}.md": $text
  links: {CLAUDE.md: docs/real.md, GEMINI.md: docs/real.md}
import-above-launch:
  agents: [claude, gemini, copilot]
  directory: app
  files:
    CLAUDE.md: "$text\n@docs/one.md\n"
    GEMINI.md: "$text\n@docs/two.md\n"
    app/CLAUDE.md: "$text\n@../docs/three.md\n@inside.md\n"
    app/GEMINI.md: "$text\n@../docs/four.md\n"
    "{docs/{one,two,three,four},app/inside}.md": $text
import-extensions:
  agents: [claude]
  files:
    CLAUDE.md: |
      $text
      @a.md @b.MD @a.markdown @a.mdx @a.mdc @a.txt @a.rst @a.adoc @a.org @a.log @a.example
      @a.json @a.jsonc @a.json5 @a.yaml @a.yml @a.toml @a.ini @a.cfg @a.xml @a.csv @a.lock
      @a.html @a.css @a.js @a.mjs @a.ts @a.tsx @a.py @a.go @a.rs @a.java @a.kt @a.rb @a.sh
      @a.sql @a.tf @a.proto @a.graphql @a.prisma
    b.MD: $text
    a.{md,markdown,mdx,mdc,txt,rst,adoc,org,log,example}: $text
    a.{json,jsonc,json5,yaml,yml,toml,ini,cfg,xml,csv,lock}: $text
    a.{html,css,js,mjs,ts,tsx,py,go,rs,java,kt,rb,sh,sql,tf,proto,graphql,prisma}: $text
import-non-ascii:
  agents: [claude]
  files:
    CLAUDE.md: "$text\n@日本.md\n@./中文.md\n@docs/über.md\n"
    "{日本,中文,docs/über}.md": $text
import-span-in-list:
  agents: [claude]
  files:
    CLAUDE.md: |
      $text

      - Try `open @tight.md first`
      - `@bare.md`

      Then:

      1. Try `open @loose.md first`

      2. Stop.
    "{tight,bare,loose}.md": $text

import-eight-hops:
  agents: [copilot]
  files:
    AGENTS.md: "$text\n\n@hop1.md\n"
    hop1.md: "$text\n\n@hop2.md\n"
    hop2.md: "$text\n\n@hop3.md\n"
    hop3.md: "$text\n\n@hop4.md\n"
    hop4.md: "$text\n\n@hop5.md\n"
    hop5.md: "$text\n\n@hop6.md\n"
    hop6.md: "$text\n\n@hop7.md\n"
    hop7.md: "$text\n\n@hop8.md\n"
    hop8.md: "$text\n\n@hop9.md\n"
    hop9.md: $text

bridge-in-dot-claude:
  agents: [claude, codex, copilot]
  files:
    AGENTS.md: $text
    .claude/CLAUDE.md: "$text\n\n@../AGENTS.md\n"
