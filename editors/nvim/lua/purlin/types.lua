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
---@field picked? boolean

---@class purlin.Remark: purlin.Place A conflict, a finding, or a site with a message.
---@field message string

---@class purlin.Gap
---@field path string
---@field line? integer
---@field message string

---@class purlin.Plan Of a rename or of a signature change.
---@field planId string
---@field symbol purlin.Symbol
---@field sites purlin.Site[]
---@field coverage { gaps: purlin.Gap[] }
---@field conflicts purlin.Remark[]
---@field plannedFiles string[]
---@field edit? lsp.WorkspaceEdit
---@field newName? string
---@field signature? string
---@field unedited? purlin.Remark[]
---@field warnings? purlin.Remark[]

---@class purlin.Input
---@field field string
---@field title string
---@field initial? string
---@field prefix? string

---@class purlin.Focus
---@field path string
---@field line? integer
---@field endLine? integer
---@field diagnostics? { line: integer, message: string }[]

---@class purlin.Hunk
---@field id integer|string
---@field diff string

---@class purlin.ReviewedFile
---@field path string
---@field movedTo? string
---@field before? string
---@field after? string
---@field hunks purlin.Hunk[]

---@class purlin.Approval
---@field runId string
---@field title string
---@field kind "edit"|"command"|"fetch"
---@field diff? string
---@field files? purlin.ReviewedFile[]
---@field command? string
---@field url? string
---@field reason? string
---@field always? string

---@class purlin.Model
---@field spec string
---@field group "installed"|"download"|"shortlist"|"vendor"
---@field name? string
---@field note? string

---@class purlin.Ask
---@field runId string
---@field title string
---@field kind "model"|"choice"|"key"|"confirm"|"command"
---@field list? { models: purlin.Model[] }
---@field options? string[]
---@field url? string
---@field command? string

---@class purlin.Event
---@field runId string
---@field kind string
---@field [string] any
