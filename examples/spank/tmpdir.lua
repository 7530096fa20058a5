-- Gives each job a private TMPDIR on each of its nodes, and removes it when the job ends.
-- The argument base=FOLDER says where; the default is below.
--
-- This runs as root, so it must never follow a link that a user has made. The jobs' folders therefore lie in a
-- base that only root can write to, where no user can put a link in their place. Only root may be able to
-- rename the folders above the base, too.

local DEFAULT_BASE = "/var/spool/job-tmp"

local function quoted(text)
    return "'" .. tostring(text):gsub("'", "'\\''") .. "'"
end

-- Run commands with $base, $folder and $owner set, provided that the base is safe.
local function in_safe_base(spank, commands)
    local base = DEFAULT_BASE
    for _, argument in ipairs(spank.args) do
        -- With a trailing slash, find would follow a link.
        base = argument:match("^base=(.-)/*$") or base
    end
    local folder = string.format("%s/%d", base, spank:get_item("S_JOB_ID"))
    local owner = string.format("+%d:+%d", spank:get_item("S_JOB_UID"), (spank:get_item("S_JOB_GID")))
    local status = os.execute(table.concat({
        "set -e; umask 022; PATH=/usr/bin:/bin",
        "base=" .. quoted(base) .. " folder=" .. quoted(folder) .. " owner=" .. quoted(owner),
        'case $base in /*) mkdir -p "$base" ;; *) exit 1 ;; esac',
        'test -n "$(find "$base" -maxdepth 0 -type d -user 0 ! -perm /022)"',
        commands,
    }, "\n"))
    -- Lua 5.1 gives the exit status, and later versions a boolean.
    if status == 0 or status == true then
        return folder
    end
    -- No hook here fails, since that would drain the node.
    SPANK.log_error("tmpdir: cannot use %s; %s must be the full path of a real folder that only root can write to",
        folder, base)
end

-- rm removes links without following them.
local REMOVE = 'rm -rf --one-file-system "$folder"'

function slurm_spank_job_prolog(spank)
    in_safe_base(spank, REMOVE .. '; mkdir -m 0700 "$folder"; chown -h "$owner" "$folder"')
    return SPANK.SUCCESS
end

function slurm_spank_init_post_opt(spank)
    local folder = spank.context == "remote" and in_safe_base(spank, 'test -d "$folder"')
    if folder then
        spank:setenv("TMPDIR", folder, 1)
    end
    return SPANK.SUCCESS
end

function slurm_spank_job_epilog(spank)
    in_safe_base(spank, REMOVE)
    return SPANK.SUCCESS
end
