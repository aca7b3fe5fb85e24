-- JSON: a rendered page's sizes and colours as they are estimated without a browser. An analysis
-- uses them if some of its pages were not rendered.
ALTER TABLE _pages ADD COLUMN estimates VARCHAR;
