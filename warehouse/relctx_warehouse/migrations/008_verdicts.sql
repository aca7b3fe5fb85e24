-- Further columns of `relctx effects`. docs/commands.md describes them.

ALTER TABLE _effect_summary ADD COLUMN held_fixed VARCHAR;
ALTER TABLE _effect_summary ADD COLUMN findings VARCHAR;
ALTER TABLE _effect_summary ADD COLUMN pattern VARCHAR;
ALTER TABLE _effect_summary ADD COLUMN bound DOUBLE;
ALTER TABLE _effect_summary ADD COLUMN factor DOUBLE;
ALTER TABLE _effect_summary ADD COLUMN weaker_group VARCHAR;
ALTER TABLE _effect_summary ADD COLUMN stronger_group VARCHAR;
ALTER TABLE _effect_summary ADD COLUMN reference VARCHAR;
ALTER TABLE _effect_summary ADD COLUMN notes VARCHAR;

ALTER TABLE _effect_rates ADD COLUMN mean DOUBLE;
ALTER TABLE _effect_rates ADD COLUMN std_error DOUBLE;

ALTER TABLE _effect_slopes ADD COLUMN finding VARCHAR;
ALTER TABLE _effect_slopes ADD COLUMN std_error DOUBLE;
ALTER TABLE _effect_slopes ADD COLUMN mean_low DOUBLE;
ALTER TABLE _effect_slopes ADD COLUMN mean_high DOUBLE;
ALTER TABLE _effect_slopes ADD COLUMN p_value DOUBLE;
ALTER TABLE _effect_slopes ADD COLUMN p_value_differs DOUBLE;

ALTER TABLE _effect_contrasts ADD COLUMN std_error DOUBLE;
ALTER TABLE _effect_contrasts ADD COLUMN p_value DOUBLE;
