"""The Lua code that tries a script out, with nothing within its reach that could touch the host."""

# It gets the global JOB and writes one line for each result. A script that reaches for a file, a command, an outside
# module or a fact of the site gets a stand-in, and what it does from then on is no longer certain.
SANDBOX = r"""
local job = JOB
JOB = nil
local stdout, exit, sethook, getinfo = io.stdout, os.exit, debug.sethook, debug.getinfo
local write, flush, compile = stdout.write, stdout.flush, loadstring or load
local format, gsub, sub, concat = string.format, string.gsub, string.sub, table.concat
local error, ipairs, next, pairs, pcall, rawget = error, ipairs, next, pairs, pcall, rawget
local setmetatable, tonumber, tostring, type = setmetatable, tonumber, tostring, type
local stage, certain, chunks = "load", true, {}

local function say(kind, text)
  write(stdout, concat({kind, stage, certain and "certain" or "unsure", (gsub(text, "%c", " "))}, "\t"), "\n")
  flush(stdout)
end

for name, source in pairs(job.sources) do
  local text = _VERSION == "Lua 5.1" and source.text or gsub(source.text, "^\239\187\191", "")
  text = gsub(text, "^#[^\n]*", "")
  local chunk, problem = nil, source.label .. ":1: precompiled code cannot be checked"
  if sub(text, 1, 1) ~= "\27" then chunk, problem = compile(text, "=" .. source.label) end
  if not chunk then say("syntax", problem) exit(0) end
  chunks[name] = chunk
end

local function unsure(first, second)
  return function() certain = false return first, second end
end
local outside = {}
setmetatable(outside, {__index = unsure(outside), __call = unsure(outside), __newindex = unsure()})
local pipe = {lines = unsure(unsure()), write = unsure(true), flush = unsure(), close = unsure(true)}
pipe.read = function(_, what) return (what == "*a" or what == "*all" or what == "a") and "" or nil end
local none = unsure(nil, "not available while checking")
local function with_default(members, default)
  return setmetatable(members, {__index = function() return default end})
end

local globals = _G
local kept = {}
for name in string.gmatch([[_G _VERSION assert coroutine error getmetatable math pcall rawequal rawget rawlen rawset
    select setmetatable string table tonumber tostring type unpack utf8 bit32 xpcall]], "%S+") do kept[name] = true end
local new = {
  io = with_default({open = none, popen = unsure(pipe), lines = pipe.lines, stdout = pipe, stderr = pipe}, unsure()),
  os = with_default({execute = unsure(0), time = unsure(os.time()), date = unsure(""), clock = unsure(0)}, none),
  package = {path = "", cpath = "", config = package.config, loaded = {}, preload = {}},
  debug = outside,
  print = function() end,
}
new.os.exit = function() exit(0) end
for name in next, globals do
  if not kept[name] then globals[name] = new[name] or (type(globals[name]) == "function" and none) or nil end
end

local loaded = {}
function require(name)
  if loaded[name] == nil then
    local built_in = (kept[name] or new[name]) and rawget(globals, name)
    if chunks[name] then
      loaded[name] = true
      loaded[name] = chunks[name](name) or true
    else
      -- An outside module may also set globals.
      certain = certain and built_in and true
      loaded[name] = built_in or outside
    end
  end
  return loaded[name]
end

-- What the site has is not known here, so these look empty.
local of_site = {}
local function site_table()
  local value = setmetatable({}, {__index = unsure()})
  of_site[value] = true
  return value
end
for name, walk in pairs({pairs = pairs, ipairs = ipairs, next = next}) do
  globals[name] = function(value, key)
    if of_site[value] then certain = false end
    if type(value) ~= "table" then error("bad argument #1 to '" .. name .. "' (table expected)", 2) end
    return walk(value, key)
  end
end

local function log(...)
  local ok, problem = pcall(format, ...)
  if not ok then error("cannot format the message: " .. gsub(problem, "'%?'", "'format'"), 2) end
end
local api = {}
for name, value in pairs(job.numbers) do api[name] = value end
for _, name in ipairs(job.loggers) do api[name] = log end
for _, name in ipairs(job.silent) do api[name] = function() end end
globals[job.table] = setmetatable(api, {__index = function(_, name)
  certain = false
  return job.others[name] == "table" and {} or job.others[name] == "function" and none or job.others[name] and 0 or nil
end})

local function request()
  local set = {}
  return setmetatable({}, {
    __index = function(_, name)
      if set[name] ~= nil then return set[name] ~= "" and set[name] or nil end
      if job.open_fields[name] then certain = false end
      if name == "environment" or name == "argv" then return site_table() end
      return job.request[name]
    end,
    __newindex = function(_, name, value)
      local wanted = job.writable[name]
      if wanted and not tonumber(value or "") and (wanted == "number" or type(value) ~= "string") then
        error(format("%s is set to a %s, not a %s", name, type(value), wanted), 2)
      end
      if wanted then set[name] = wanted == "number" and tonumber(value) or tostring(value) end
      -- These set other fields too.
      if job.linked_fields[name] then certain = false end
    end,
  })
end
local arguments = {request = request, partitions = site_table, uid = function() return job.request.user_id end}

local function try(name, body, first, second, third, fourth)
  stage = name
  say("start", "")
  sethook(function()
    local level, where = 2, ""
    while where == "" and getinfo(level, "S") do
      local frame = getinfo(level, "Sl")
      where = sub(frame.source, 1, 2) == "=#" and format("%s:%d:", sub(frame.source, 2), frame.currentline) or ""
      level = level + 1
    end
    say("endless", where)
    exit(0)
  end, "", job.instructions)
  local ok, problem = pcall(body, first, second, third, fourth)
  sethook()
  if not ok then say("raises", type(problem) == "string" and problem or "a value that is no string") end
  return ok
end

if try("load", chunks[1]) then
  for _, entry in ipairs(job.entries) do
    local body, given = rawget(globals, entry.name), {}
    for index, kind in ipairs(entry.arguments) do given[index] = (arguments[kind] or site_table)() end
    certain = certain and entry.is_faithful
    if type(body) == "function" then try(entry.name, body, given[1], given[2], given[3], given[4]) end
  end
end
-- Closing the state would run the script's finalizers.
exit(0)
"""
