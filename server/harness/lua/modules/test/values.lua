-- Compares, copies and prints the values that tests deal in.
local values = {}

---An entity is a table too, but is equal only to itself.
---@param value any
---@return boolean
local function is_plain(value)
    return type(value) == "table" and not (getmetatable(value) or {}).__tostring
end

---@param a any
---@param b any
---@param tolerance number
---@return boolean
function values.equal(a, b, tolerance)
    if type(a) == "number" and type(b) == "number" then
        return a == b or math.abs(a - b) <= tolerance
    elseif not is_plain(a) or not is_plain(b) then
        return a == b
    end
    for key, value in pairs(a) do
        if not values.equal(value, rawget(b, key), tolerance) then
            return false
        end
    end
    for key in pairs(b) do
        if rawget(a, key) == nil then
            return false
        end
    end
    return true
end

---@generic T
---@param value T
---@return T
function values.copy(value)
    if not is_plain(value) then
        return value
    end
    local copy = {}
    for key, member in pairs(value) do
        copy[key] = values.copy(member)
    end
    return copy
end

---@param value any
---@return string
function values.show(value)
    if not is_plain(value) then
        return type(value) == "string" and ("%q"):format(value) or tostring(value)
    end
    local items, named = {}, {}
    for key, member in pairs(value) do
        if type(key) == "number" and key >= 1 and key <= #value and key % 1 == 0 then
            items[key] = values.show(member)
        else
            named[#named + 1] = ("%s = %s"):format(key, values.show(member))
        end
    end
    table.sort(named)
    table.move(named, 1, #named, #items + 1, items)
    return #items > 0 and "{ " .. table.concat(items, ", ") .. " }" or "{}"
end

---@param word any
---@param known string the words, with spaces between them
---@param what string
---@param level integer as for `error`
function values.check_word(word, known, what, level)
    if not (" " .. known .. " "):find(" " .. tostring(word) .. " ", 1, true) then
        error(("there is no %s %s; there are %s"):format(what, word, known:gsub(" ", ", ")), level)
    end
end

---@param options table
---@param known string as for check_word
---@param level integer as for `error`
function values.check_keys(options, known, level)
    if type(options) ~= "table" then
        error(("expected a table of options, not %s"):format(values.show(options)), level)
    end
    for key in pairs(options) do
        values.check_word(key, known, "option", level > 0 and level + 1 or 0)
    end
end

return values
