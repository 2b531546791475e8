# The sample repository, in one file so that no agent takes it for this project's context.
CLAUDE.md: |
  # Ferry timetable

  @AGENTS.md
  @docs/tides.md
  @docs/gone.md

  Sailings are stored in the harbour's local time and converted only when they are shown.

  ## Publishing

  1. Run `make timetable`.
  2. Run `make verify`.
  3. Run `make upload`.
AGENTS.md: |
  # Conventions

  Sailings are stored in the harbour's local time and converted only when they are shown.

  Never cancel a sailing without a reason code.
  Please note that fares are whole cents, in order to keep the totals exact.

  ## Vessels

  The Heron takes forty cars and no lorries, and cannot berth at the north pier below half tide.
  The Curlew takes foot passengers and bicycles, and runs from April until the end of October.
  The Gannet is the relief boat. It is slower than the others, so its crossings take ten minutes more.

  ## Tickets

  A return is valid for thirty days. Islanders travel at half fare on showing a resident's card.
  Freight is priced by the metre of deck, rounded up. Livestock must be booked two days ahead.
GEMINI.md: |
  @./docs/tides.md
  @./README.md
docs/tides.md: |
  # Tides

  Spring tides close the inner channel for two hours on either side of low water, and crossings go round the skerry.
  @piers.md
docs/piers.md: |
  The north pier has a ramp, and the south pier has steps.
docs/hybrid.md: |
  ## Conventions

  - Always name a pier by its compass point.
  - Never abbreviate the name of a vessel.
  - Prefer the 24-hour clock in every notice.

  ## Closing a pier

  1. Run `ferry close PIER`.
  2. Run `ferry reroute PIER`.
  3. Run `ferry notify --all`.
freight/CLAUDE.md: |
  Weights are in kilograms.
  Lengths are in metres.
  A trailer counts apart from the vehicle that tows it.
  Dangerous goods travel on the first sailing of the day, with no passengers.
freight/AGENTS.md: |
  Weigh every trailer.
README.md: |
  Timetables and fares for the island ferries.
templates/CLAUDE.md: |
  @docs/placeholder.md
.claude/rules/fares.md: |
  ---
  paths: ["fares/**"]
  ---
  Round a discount in the passenger's favour.
.claude/skills/cancel/SKILL.md: &cancel |
  ---
  name: cancel
  description: Cancels a sailing, tells the passengers who booked it, and offers each a place on the next one.
  ---
  1. Run `ferry cancel SAILING --reason CODE`.
  2. Run `ferry notify SAILING`.
  3. Run `ferry rebook SAILING`, and read the list of those who could not be placed.
.agents/skills/cancel/SKILL.md: *cancel
.claude/skills/history/SKILL.md: |
  ---
  name: history
  description: The history of the route.
  ---
  The route opened as a mail run. It has carried cars since the north pier was rebuilt.
.mcp.json: |
  {
    "mcpServers": {
      "bookings": {"command": "ferry-bookings", "args": ["--read-only"], "env": {"BOOKINGS_TOKEN": "${BOOKINGS_TOKEN}"}},
      "radio": {"command": "ferry-radio"},
      "weather": {"type": "http", "url": "https://weather.example.invalid/mcp"}
    }
  }
replies/bookings.json: |
  {"jsonrpc": "2.0", "id": 1, "result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "bookings", "version": "1"}, "instructions": "Look a sailing up before you count its places."}}
  {"jsonrpc": "2.0", "id": 2, "result": {"tools": [{"name": "find_sailing", "description": "Finds the sailings between two piers on one day, with the vessel of each.", "annotations": {"readOnlyHint": true}, "inputSchema": {"type": "object", "properties": {"day": {"type": "string"}}, "required": ["day"]}}, {"name": "count_places", "description": "Counts the free places.", "inputSchema": {"type": "object"}}]}}
replies/weather.json: |
  [{"name": "wind", "description": "Wind at the pier, in knots.", "_meta": {"anthropic/alwaysLoad": true}, "inputSchema": {"type": "object"}}]
.ai-agents/config.yaml: |
  preferences:
    context_thresholds:
      single_file: {healthy: 10, borderline: 20}
      totl: {healthy: 10}
.ai-agents/registry.yaml: |
  knowledge:
    _all:
      - {source: knowledge/project/, files: [routes.md, absent.md]}
  skills:
    mvt-fix:
      knowledge:
        - {source: knowledge/project/, files: [faults.md, routes.md]}
        - {type: dynamic, source: knowledge/project/, files: ["{pier}.md"]}
.ai-agents/workspace/project-context.yaml: |
  projects: [{name: timetable}, {name: tickets}]
.ai-agents/knowledge/project/routes.md: |
  There are three routes. The long one calls at every island, and the two short ones serve the nearest.
.ai-agents/knowledge/project/faults.md: |
  Most faults come from the change to summer time.
.ai-agents/knowledge/project/unused.md: |
  The old pier is closed.
.ai-agents/workspace/artifacts/winter-fares/plan.md: |
  Lower the fares from November.
kit/.claude-plugin/plugin.json: |
  {"name": "harbour-kit"}
kit/skills/berth/SKILL.md: |
  ---
  name: berth
  description: Assigns a berth to an arriving ferry, by its length, its draught and the state of the tide.
  ---
  Run `make berth`. Read [the depths](depths.md) first.
kit/skills/berth/depths.md: |
  The north pier has four metres at low water, and the south pier has six.
mini/.claude-plugin/plugin.json: |
  {"name": "tides"}
mini/skills/tide/SKILL.md: |
  ---
  name: tide
  description: Prints the times of high water today.
  ---
  Run `make tide`.
.claude/commands/sail.md: |
  List @docs/berths.md and @docs/boats.md
docs/berths.md: |
  Two berths.
docs/boats.md: |
  Three boats.
tools/policy.yaml: |
  rules: {passive-has-actions: error}
logs/run.jsonl: |
  {"type": "user", "sessionId": "3dcbf0e5-4b80-4999-846d-6525d88c876a", "cwd": "/elsewhere/ferry", "version": "2.1.100", "timestamp": "2026-03-01T10:00:00.000Z", "uuid": "84facfef-0dca-406d-a2c4-d8e4aa15dd17", "parentUuid": null, "message": {"role": "user", "content": "When is low water?"}}
  {"type": "assistant", "sessionId": "3dcbf0e5-4b80-4999-846d-6525d88c876a", "cwd": "/elsewhere/ferry", "version": "2.1.100", "timestamp": "2026-03-01T10:00:00.000Z", "uuid": "af65b9f3-79fd-4d54-997b-90283369924b", "parentUuid": "84facfef-0dca-406d-a2c4-d8e4aa15dd17", "message": {"id": "msg_1", "model": "a-model", "usage": {"input_tokens": 3, "cache_read_input_tokens": 297}, "content": [{"type": "tool_use", "id": "toolu_1", "name": "Read", "input": {"file_path": "/elsewhere/ferry/docs/piers.md"}}]}}
  {"type": "user", "sessionId": "3dcbf0e5-4b80-4999-846d-6525d88c876a", "cwd": "/elsewhere/ferry", "version": "2.1.100", "timestamp": "2026-03-01T10:00:00.000Z", "uuid": "5728b441-9bd7-4aa5-a2cd-0ae58d93b3d5", "parentUuid": "af65b9f3-79fd-4d54-997b-90283369924b", "message": {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "The north pier has a ramp, and the south pier has steps.", "is_error": false}]}, "toolUseResult": {}}
  {"type": "assistant", "sessionId": "3dcbf0e5-4b80-4999-846d-6525d88c876a", "cwd": "/elsewhere/ferry", "version": "2.1.100", "timestamp": "2026-03-01T10:00:00.000Z", "uuid": "d7ac17f7-875e-4dab-a613-cbbe6f7ba2f4", "parentUuid": "5728b441-9bd7-4aa5-a2cd-0ae58d93b3d5", "message": {"id": "msg_3", "model": "a-model", "usage": {"input_tokens": 3, "cache_read_input_tokens": 397}, "content": [{"type": "tool_use", "id": "toolu_3", "name": "Task", "input": {"subagent_type": "general-purpose", "prompt": "Look it up."}}]}}
  {"type": "user", "sessionId": "3dcbf0e5-4b80-4999-846d-6525d88c876a", "cwd": "/elsewhere/ferry", "version": "2.1.100", "timestamp": "2026-03-01T10:00:00.000Z", "uuid": "2ca94d19-3890-459a-bcdf-00bc29f2151d", "parentUuid": "d7ac17f7-875e-4dab-a613-cbbe6f7ba2f4", "message": {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_3", "content": "Low water is at ten past six in the evening.", "is_error": false}]}, "toolUseResult": {}}
  {"type": "assistant", "sessionId": "3dcbf0e5-4b80-4999-846d-6525d88c876a", "cwd": "/elsewhere/ferry", "version": "2.1.100", "timestamp": "2026-03-01T10:00:00.000Z", "uuid": "4f05cd6a-7d94-4dc8-9080-38d06fc228e0", "parentUuid": "2ca94d19-3890-459a-bcdf-00bc29f2151d", "message": {"id": "msg_5", "model": "a-model", "usage": {"input_tokens": 3, "cache_read_input_tokens": 497}, "content": [{"type": "text", "text": "Done."}]}}
