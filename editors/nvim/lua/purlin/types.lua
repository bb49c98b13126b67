---@meta
-- The parts of the server's answers that the plugin reads. docs/protocol.md describes them in full.

---@class purlin.Place Lines and columns count from 1, columns in characters.
---@field path string
---@field line integer
---@field column integer

---@class purlin.Symbol: purlin.Place
---@field name string
---@field kind string

---@class purlin.Site: purlin.Place
---@field role string
---@field verdict "resolved"|"ambiguous"|"unknown"
---@field text string
---@field cause? string
---@field explanation? string

---@class purlin.Conflict: purlin.Place
---@field message string

---@class purlin.Gap
---@field path string
---@field line? integer
---@field message string

---@class purlin.References
---@field symbol purlin.Symbol
---@field sites purlin.Site[]
---@field coverage { gaps: purlin.Gap[] }

---@class purlin.Impact: purlin.References
---@field affected purlin.Symbol[]
---@field tests purlin.Symbol[]

---@class purlin.RenamePlan: purlin.References
---@field newName string
---@field conflicts purlin.Conflict[]
---@field plannedFiles string[]
---@field edit? lsp.WorkspaceEdit

---@class purlin.Approval
---@field title string
---@field diff? string
---@field command? string
---@field url? string
---@field reason? string
---@field always? string

---@class purlin.Event
---@field runId string
---@field kind string
---@field [string] any
