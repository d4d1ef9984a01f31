// Generated from the server's OpenAPI schema by `python -m clients.generate`. Do not edit.
export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /**
         * ActionRequest
         * @description What was done with a decision.
         */
        ActionRequest: {
            /**
             * Job Id
             * @description The id that decide or record returned. Send this or ref.
             * @default null
             */
            job_id?: string | null;
            /**
             * Ref
             * @description Your own id for the decision, if you gave it one.
             * @default null
             */
            ref?: string | null;
            /**
             * Taken
             * @enum {string}
             */
            taken: "auto_applied" | "approved" | "edited" | "rejected";
        };
        ActionsQuery: {
            /**
             * Category
             * @description Only this category.
             */
            category?: string | null;
            /**
             * Judge
             * @description Only this judge.
             */
            judge?: string | null;
            /**
             * Since
             * @description Only decisions made at or after this time.
             */
            since?: (string | Date) | null;
            /**
             * Until
             * @description Only decisions made before this time.
             */
            until?: (string | Date) | null;
            /**
             * Version
             * @description Only this version.
             */
            version?: string | null;
        };
        /** Alert */
        Alert: {
            /**
             * Id
             * @description Rises within the project, and no lower id appears later.
             */
            id: number;
            /** Kind */
            kind: string;
            /** Category */
            category: string | null;
            /** Judge */
            judge: string | null;
            /**
             * Text
             * @description Plain text, which holds names that users chose.
             */
            text: string;
            /** Project */
            project: string;
            /**
             * Raised At
             * Format: date-time
             */
            raised_at: string;
            /**
             * Open
             * @description True for a week, unless the cause ends or an admin dismisses it first.
             */
            open: boolean;
            /**
             * Delivered At
             * @description When the webhook took it.
             */
            delivered_at: string | null;
        };
        /** Alerts */
        Alerts: {
            /** Alerts */
            alerts: components["schemas"]["Alert"][];
            /**
             * More
             * @description Whether the limit left some out.
             */
            more: boolean;
        };
        AlertsQuery: {
            /**
             * Category
             * @description Only this category.
             */
            category?: string | null;
            /**
             * Judge
             * @description Only this judge.
             */
            judge?: string | null;
            /**
             * After
             * @description Only alerts with a greater id. Send the last id that you have seen.
             */
            after?: number | null;
            /**
             * Kind
             * @description Only alerts of this kind.
             */
            kind?: ("auto_earned" | "auto_lost" | "auto_pinned" | "new_judge" | "outcomes_overdue" | "outcomes_unmatched" | "escape_ratio" | "drift") | null;
            /**
             * Open
             * @description Only alerts that still need attention.
             * @default false
             */
            open?: boolean;
            /**
             * Order
             * @description Which come first: oldest or newest.
             * @default oldest
             * @enum {string}
             */
            order?: "oldest" | "newest";
            /**
             * Limit
             * @description How many to list at most.
             * @default 100
             */
            limit?: number;
        };
        /**
         * Alternative
         * @description What a `max_error` would automate once its bins were proven, judged by recent outcomes.
         */
        Alternative: {
            /** Max Error */
            max_error: number;
            /**
             * Auto Threshold
             * @description The `thresholds.auto` that this needs.
             */
            auto_threshold: number;
            /**
             * Share Automated
             * @description Of all the series' decisions, after spot checks.
             */
            share_automated: number;
            /**
             * Error Rate
             * @description Over all those that would be automated.
             */
            error_rate: number | null;
        };
        /** Answer */
        Answer: {
            /**
             * Why
             * @description The reason for the action, for a person.
             */
            why: string;
            evidence: components["schemas"]["Evidence"] | null;
            /** @description `null` without probabilities, or until enough right answers are known. */
            conformal_set: components["schemas"]["ConformalSet"] | null;
            /** Calibrator Version */
            calibrator_version: number | null;
            /**
             * Job Id
             * @description Keep this: the outcome is reported against it.
             */
            job_id: string;
            /**
             * Status
             * @enum {string}
             */
            status: "running" | "done" | "failed" | "taught";
            /** Ref */
            ref: string | null;
            /**
             * Item
             * @description The caller's key for the question.
             */
            item: string | null;
            /**
             * Choice
             * @description The id of the chosen option: its letter, unless it was given one.
             */
            choice: string | null;
            /**
             * Option
             * @description The text of the chosen option.
             */
            option: string | null;
            /**
             * Separation
             * @description The top probability minus the runner-up's. A claim, not a measurement: obey `action` instead.
             */
            separation: number | null;
            /**
             * Confidence
             * @description The probability claimed for the choice.
             */
            confidence: number | null;
            /** Probabilities */
            probabilities: number[] | null;
            /** Rationale */
            rationale: string | null;
            /**
             * Answer
             * @description The free-text answer.
             */
            answer: string | null;
            /**
             * Stance
             * @description Whether that is direct, hedged or abstained. `unknown` where its language is not understood.
             */
            stance: ("direct" | "hedged" | "abstained" | "unknown") | null;
            /** Hedged */
            hedged: boolean | null;
            /** Abstained */
            abstained: boolean | null;
            /**
             * Groups
             * @description The group, by meaning, of the answer, which is 0, and then of each sample.
             */
            groups: number[] | null;
            /**
             * Entropy
             * @description Of the groups' shares, in nats.
             */
            entropy: number | null;
            /** Category */
            category: string;
            /** Judge */
            judge: string | null;
            /**
             * Version
             * @description The caller's own name for its prompt or release.
             */
            version: string | null;
            /** Signal */
            signal: string | null;
            /**
             * Action
             * @description auto: act alone. review: ask a person. review_elevated: ask, and flag it. refuse: do not act on it.
             * @enum {string}
             */
            action: "auto" | "review" | "review_elevated" | "refuse";
            /**
             * Owed
             * @description Whether an outcome must be reported. One that is owed and never comes counts against `auto`.
             */
            owed: boolean;
            /**
             * Spot Check
             * @description True if it would have had `auto`, and was drawn at random for review instead.
             */
            spot_check: boolean;
            /**
             * Calibrated
             * @description The chance that the choice is right, fitted to outcomes. `null` until there are enough.
             */
            calibrated: number | null;
            /** Policy Version */
            policy_version: number | null;
            judging: components["schemas"]["Judging"] | null;
            /** @description Why the decision failed. */
            error: components["schemas"]["Problem"] | null;
        };
        /**
         * AnswerRequest
         * @description A task for the language model to answer in its own words.
         */
        AnswerRequest: {
            /**
             * Category
             * @description The kind of decision, such as `ticket-routing`. Each has its own record, so reuse the same name.
             * @default default
             */
            category?: string;
            /**
             * Ref
             * @description Your own unique id for this decision. It makes a retry safe, and an outcome can name it.
             * @default null
             */
            ref?: string | null;
            /**
             * Item
             * @description Your own key for the question, the same for every judge that answers it. One outcome grades them all.
             * @default null
             */
            item?: string | null;
            /**
             * Version
             * @description Your own name for your prompt or release. Change it when they change: each has its own record.
             * @default null
             */
            version?: string | null;
            /**
             * Metadata
             * @description Any JSON object. Hit rates can be split by its keys.
             * @default null
             */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /**
             * Task
             * @description The question, with all the context needed to answer it. The model sees only this.
             */
            task: string;
            /**
             * Samples
             * @description How many other answers to draw. Each is one more call to the model.
             * @default 4
             */
            samples?: number;
        };
        /** AuditEntry */
        AuditEntry: {
            /** Id */
            id: number;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Actor
             * @description A token's name, `oidc:` and a person's, or `cli` for a command that opened the database.
             */
            actor: string;
            /** Action */
            action: string;
            /**
             * Details
             * @description What was changed. It holds no secret and no value from an erasure's filter.
             */
            details: {
                [key: string]: unknown;
            };
        };
        /** AuditLog */
        AuditLog: {
            /**
             * Entries
             * @description The newest first.
             */
            entries: components["schemas"]["AuditEntry"][];
            /**
             * More
             * @description Whether the limit left some out.
             */
            more: boolean;
        };
        AuditQuery: {
            /**
             * Action
             * @description Only entries of this kind.
             */
            action?: ("policy_changed" | "proof_restarted" | "spec_declared" | "text_erased" | "token_created" | "token_revoked" | "webhook_set" | "webhook_removed") | null;
            /**
             * Actor
             * @description Only what this token or person did.
             */
            actor?: string | null;
            /**
             * Before
             * @description Only entries with a lower id. Send the last id of the page before.
             */
            before?: number | null;
            /**
             * Limit
             * @description How many to list at most.
             * @default 100
             */
            limit?: number;
        };
        /**
         * BandPolicy
         * @description An upper part of the top bin, or a band of a choice that has its own `max_error`.
         */
        BandPolicy: {
            /** Lo */
            lo: number;
            /** Hi */
            hi: number;
            /**
             * Action
             * @description What a decision with the bin's typical score gets now.
             * @enum {string}
             */
            action: "auto" | "review" | "review_elevated" | "refuse";
            /** Why */
            why: string;
            /**
             * Calibrated
             * @description At that score.
             */
            calibrated: number | null;
            /**
             * State
             * @enum {string}
             */
            state: "unproven" | "proven" | "lost" | "lapsed";
            /** Proven */
            proven: boolean;
            /** Pinned */
            pinned: ("auto" | "review" | "review_elevated" | "refuse") | null;
            /**
             * Counted
             * @description Outcomes that the proof has read since it last started. It stops counting once proven.
             */
            counted: number;
            /**
             * Misses
             * @description Of those, the ones that count against it: wrong, void, edited or overdue.
             */
            misses: number;
            /**
             * Pending
             * @description Decisions that the proof reads as misses until their outcomes come. They are not in `counted`.
             */
            pending: number;
            /** E Value */
            e_value: number;
            /**
             * Threshold
             * @description The e-value that proves the bin.
             */
            threshold: number;
            /**
             * Progress
             * @description From 0 to 1: the logarithm of the e-value over that of the threshold.
             */
            progress: number;
            /**
             * Outcomes To Go
             * @description About how many more outcomes the proof needs. `null` if it would never finish, or would not bring `auto`.
             */
            outcomes_to_go: number | null;
            /**
             * Overdue
             * @description Decisions whose outcome is past due. Each counts as a miss until it comes.
             */
            overdue: number;
            /**
             * Waiting On
             * @description The job_id of the first decision whose outcome an unproven bin still needs.
             */
            waiting_on: string | null;
            /**
             * Lapses At
             * @description When a proven bin lapses unless another outcome comes.
             */
            lapses_at: string | null;
            /** @description Set for a bin that is on its way, and has live traffic and outcomes. */
            forecast: components["schemas"]["Forecast"] | null;
            /**
             * Choice
             * @description The choice's name in the rule `choices`.
             */
            choice: string | null;
            /** Max Error */
            max_error: number;
        };
        /** Bin */
        Bin: {
            /**
             * N
             * @description Decisions with an outcome.
             */
            n: number;
            /** Hits */
            hits: number;
            /** Pending */
            pending: number;
            /**
             * Unchecked
             * @default 0
             */
            unchecked: number;
            /**
             * Abstained
             * @default 0
             */
            abstained: number;
            /** Hit Rate */
            hit_rate: number | null;
            /**
             * Ci Low
             * @description With ci_high, the 95% Wilson interval of the hit rate.
             */
            ci_low: number | null;
            /** Ci High */
            ci_high: number | null;
            /** Mean Confidence */
            mean_confidence: number | null;
            /** Lo */
            lo: number;
            /** Hi */
            hi: number;
            /**
             * Action
             * @default review
             * @enum {string}
             */
            action: "auto" | "review" | "review_elevated" | "refuse";
            /**
             * Expected Hit Rate
             * @description What the calibrator expects of the bin's pending and unchecked decisions.
             */
            expected_hit_rate: number | null;
        };
        /** BinPolicy */
        BinPolicy: {
            /** Lo */
            lo: number;
            /** Hi */
            hi: number;
            /**
             * Action
             * @description What a decision with the bin's typical score gets now.
             * @enum {string}
             */
            action: "auto" | "review" | "review_elevated" | "refuse";
            /** Why */
            why: string;
            /**
             * Calibrated
             * @description At that score.
             */
            calibrated: number | null;
            /**
             * State
             * @enum {string}
             */
            state: "unproven" | "proven" | "lost" | "lapsed";
            /** Proven */
            proven: boolean;
            /** Pinned */
            pinned: ("auto" | "review" | "review_elevated" | "refuse") | null;
            /**
             * Counted
             * @description Outcomes that the proof has read since it last started. It stops counting once proven.
             */
            counted: number;
            /**
             * Misses
             * @description Of those, the ones that count against it: wrong, void, edited or overdue.
             */
            misses: number;
            /**
             * Pending
             * @description Decisions that the proof reads as misses until their outcomes come. They are not in `counted`.
             */
            pending: number;
            /** E Value */
            e_value: number;
            /**
             * Threshold
             * @description The e-value that proves the bin.
             */
            threshold: number;
            /**
             * Progress
             * @description From 0 to 1: the logarithm of the e-value over that of the threshold.
             */
            progress: number;
            /**
             * Outcomes To Go
             * @description About how many more outcomes the proof needs. `null` if it would never finish, or would not bring `auto`.
             */
            outcomes_to_go: number | null;
            /**
             * Overdue
             * @description Decisions whose outcome is past due. Each counts as a miss until it comes.
             */
            overdue: number;
            /**
             * Waiting On
             * @description The job_id of the first decision whose outcome an unproven bin still needs.
             */
            waiting_on: string | null;
            /**
             * Lapses At
             * @description When a proven bin lapses unless another outcome comes.
             */
            lapses_at: string | null;
            /** @description Set for a bin that is on its way, and has live traffic and outcomes. */
            forecast: components["schemas"]["Forecast"] | null;
        };
        /** BinTable */
        BinTable: {
            /** Spec */
            spec: string;
            /** Exploratory */
            exploratory: boolean;
            /** Tables */
            tables: components["schemas"]["Table"][];
        };
        BinsQuery: {
            /**
             * Category
             * @description Only this category.
             */
            category?: string | null;
            /**
             * Judge
             * @description Only this judge.
             */
            judge?: string | null;
            /**
             * Since
             * @description Only decisions made at or after this time.
             */
            since?: (string | Date) | null;
            /**
             * Until
             * @description Only decisions made before this time.
             */
            until?: (string | Date) | null;
            /**
             * Version
             * @description Only this version.
             */
            version?: string | null;
            /**
             * Spec
             * @description The name of a declared bin spec.
             * @default deciles
             */
            spec?: string;
            /**
             * By
             * @description What gets its own table: any of category, judge, version, choice, week, month, step and metadata.KEY, or none.
             * @default category,judge,version
             */
            by?: string;
            /**
             * Exploratory
             * @description Also count the decisions that the spec excludes because it was declared after their outcomes.
             * @default false
             */
            exploratory?: boolean;
        };
        /**
         * BrierParts
         * @description brier = reliability − resolution + uncertainty + within_bins, over the spec's bins.
         */
        BrierParts: {
            /** Reliability */
            reliability: number;
            /** Resolution */
            resolution: number;
            /** Uncertainty */
            uncertainty: number;
            /** Within Bins */
            within_bins: number;
        };
        /** CalibratorView */
        CalibratorView: {
            /** Category */
            category: string;
            /** Judge */
            judge: string | null;
            /**
             * Scale
             * @enum {string}
             */
            scale: "separation" | "confidence" | "none";
            /** Signal */
            signal: string | null;
            /** Version */
            version: string | null;
            current: components["schemas"]["Fit"];
            /**
             * Points
             * @description The current curve, as pairs of a score and its chance, for drawing.
             */
            points: [
                number,
                number
            ][];
            quality: components["schemas"]["Quality"] | null;
            /**
             * Earlier
             * @description Newest first.
             */
            earlier: components["schemas"]["Fit"][];
        };
        /** Calibrators */
        Calibrators: {
            /** Calibrators */
            calibrators: components["schemas"]["CalibratorView"][];
        };
        /** Cascade */
        Cascade: {
            /** Decisions */
            decisions: number;
            /** Members */
            members: components["schemas"]["MemberUse"][];
            /** @description By all the members. */
            spent: components["schemas"]["Usage"];
            /** @description An estimate for the last member if it were asked everything, at its mean. `null` until it has answered. */
            last_alone: components["schemas"]["Usage"] | null;
            /** @description `last_alone` less `spent`. It is below 0 while the earlier members cost more than they spare. */
            saved: components["schemas"]["Usage"] | null;
        };
        /** Cascades */
        Cascades: {
            /**
             * Categories
             * @description Each that has a cascade or a shadow in hitrate.toml.
             */
            categories: components["schemas"]["CategoryJudges"][];
        };
        CascadesQuery: {
            /**
             * Category
             * @description Only this category.
             */
            category?: string | null;
            /**
             * Since
             * @description Only decisions made at or after this time.
             */
            since?: (string | Date) | null;
            /**
             * Until
             * @description Only decisions made before this time.
             */
            until?: (string | Date) | null;
        };
        /** CategoryJudges */
        CategoryJudges: {
            /** Category */
            category: string;
            cascade: components["schemas"]["Cascade"] | null;
            /** Shadows */
            shadows: components["schemas"]["ShadowUse"][];
        };
        /** CategorySavings */
        CategorySavings: {
            /** Decisions */
            decisions: number;
            /**
             * Historical
             * @description Imported or replayed. The policy did not route them, so they saved nothing.
             */
            historical: number;
            /**
             * Automated
             * @description Those that really got `auto`, by a proof or a pin.
             */
            automated: number;
            /**
             * Automated But Seen
             * @description Of the automated, those that a person approved, rejected or edited all the same.
             */
            automated_but_seen: number;
            /**
             * Automated But Owed
             * @description Of the automated, those that owe an outcome. If a person has to supply it, that work was not saved.
             */
            automated_but_owed: number;
            /**
             * Saved
             * @description `automated` less `automated_but_seen`.
             */
            saved: number;
            /**
             * Share Saved
             * @description Of the decisions that are not historical.
             */
            share_saved: number | null;
            /**
             * Seen By People
             * @description Those left to people: the next four, and `automated_but_seen`.
             */
            seen_by_people: number;
            /** Spot Checks */
            spot_checks: number;
            /**
             * Reviews
             * @description The others that got `review` or `review_elevated`, and owe an outcome.
             */
            reviews: number;
            /**
             * Unchecked Reviews
             * @description Those that got one of the two and owe no outcome, under `sample`. They still needed a person.
             */
            unchecked_reviews: number;
            /** Refused */
            refused: number;
            /**
             * Known Escapes
             * @description The automated decisions that are known to be wrong.
             */
            known_escapes: number;
            /** @description `null` while there is nothing to estimate from. */
            escapes: components["schemas"]["EstimatedEscapes"] | null;
            /**
             * Expected Hit Rate
             * @description What the calibrators expect of the decisions that have no outcome.
             */
            expected_hit_rate: number | null;
            /**
             * Expected N
             * @description How many decisions that covers.
             */
            expected_n: number;
            /**
             * Hours Saved
             * @description `saved` times `review_minutes`. `null` without that rule.
             */
            hours_saved: number | null;
            /**
             * Hours Spent
             * @description `seen_by_people` times `review_minutes`.
             */
            hours_spent: number | null;
            /** @description `null` without the rule `costs`, or without `escapes`. */
            money: components["schemas"]["Money"] | null;
            /** Category */
            category: string;
            /** Weeks */
            weeks: components["schemas"]["WeekSavings"][];
        };
        /** Check */
        Check: {
            /**
             * Status
             * @description `fail` if any finding fails, else `insufficient` if any is, else `pass`.
             * @enum {string}
             */
            status: "pass" | "fail" | "insufficient";
            /** Findings */
            findings: components["schemas"]["Finding"][];
        };
        CheckQuery: {
            /**
             * Category
             * @description Only this category.
             */
            category?: string | null;
            /**
             * Judge
             * @description Check only this judge. Its fingerprint may be left out if it has only one.
             */
            judge?: string | null;
            /**
             * Since
             * @description Only decisions made at or after this time.
             */
            since?: (string | Date) | null;
            /**
             * Until
             * @description Only decisions made before this time.
             */
            until?: (string | Date) | null;
            /**
             * Version
             * @description Check only this version. With against, it chooses among the new judge's decisions.
             */
            version?: string | null;
            /**
             * Min Hit Rate
             * @description The hit rate must be shown to be at least this.
             */
            min_hit_rate?: number | null;
            /**
             * Max Ece
             * @description The expected calibration error must be at most this.
             */
            max_ece?: number | null;
            /**
             * Require Auto
             * @description At least one bin must be proven and get auto.
             * @default false
             */
            require_auto?: boolean;
            /**
             * Min Auto Share
             * @description At least this share of the decisions must lie in bins that are proven and get auto.
             */
            min_auto_share?: number | null;
            /**
             * Against
             * @description The judge must be shown to be no worse than this one, on the questions that both answered.
             */
            against?: string | null;
            /**
             * Against Version
             * @description With against: compare with only this version of it. The two judges may then be the same.
             */
            against_version?: string | null;
            /**
             * Margin
             * @description With against: how far below the old hit rate still counts as no worse.
             * @default 0.02
             */
            margin?: number;
            /**
             * Min Outcomes
             * @description With fewer outcomes or pairs than this, nothing passes.
             * @default 50
             */
            min_outcomes?: number;
            /**
             * Spec
             * @description The bin spec for the hit rate and the ECE.
             * @default deciles
             */
            spec?: string;
        };
        /**
         * ChoiceRules
         * @description The rules of one choice.
         */
        ChoiceRules: {
            /**
             * Allow Auto
             * @description False withholds `auto` from the choice, and leaves its decisions out of every proof.
             * @default true
             */
            allow_auto?: boolean;
            /**
             * Max Error
             * @description Gives the choice a proof of its own, at this error rate.
             */
            max_error?: number | null;
        };
        /**
         * ClassBin
         * @description The decisions whose probability for one class lies in one bin.
         */
        ClassBin: {
            /** Lo */
            lo: number;
            /** Hi */
            hi: number;
            /** N */
            n: number;
            /** Mean Probability */
            mean_probability: number;
            /**
             * Frequency
             * @description The share of them in which the class was the right answer.
             */
            frequency: number;
            /**
             * Ci Low
             * @description With ci_high, the 95% Wilson interval of the frequency.
             */
            ci_low: number;
            /** Ci High */
            ci_high: number;
        };
        /**
         * ClassCurve
         * @description One class against the rest, over the decisions that offered it.
         */
        ClassCurve: {
            /** Label */
            label: string;
            /** N */
            n: number;
            /**
             * Answers
             * @description Of the n, those whose right answer was this class.
             */
            answers: number;
            /** Ece */
            ece: number;
            /**
             * Bins
             * @description Only those that hold a decision.
             */
            bins: components["schemas"]["ClassBin"][];
        };
        /** CommonScore */
        CommonScore: {
            /** Score */
            score: number;
            /** Share */
            share: number;
        };
        /** ConductReport */
        ConductReport: {
            /** Applied Right */
            applied_right: number;
            /** Applied Wrong */
            applied_wrong: number;
            /** Rejected Rightly */
            rejected_rightly: number;
            /** Rejected Wrongly */
            rejected_wrongly: number;
            /**
             * Unsettled
             * @description An action was reported, and the outcome is pending or void.
             */
            unsettled: number;
            /**
             * Applied Without Auto
             * @description Reported as `auto_applied`, though the policy had not said `auto`.
             */
            applied_without_auto: number;
            escape: components["schemas"]["Escape"];
            /**
             * Series
             * @description Those that have an action, an `auto` or a spot check.
             */
            series: components["schemas"]["SeriesConduct"][];
        };
        /** ConformalSet */
        ConformalSet: {
            /**
             * Coverage
             * @description Over many decisions, at least this share of the sets hold the right option.
             */
            coverage: number;
            /**
             * Options
             * @description Their ids, likeliest first.
             */
            options: string[];
        };
        /**
         * Confusion
         * @description Choices against right answers, for the decisions with an outcome whose choice is a label.
         */
        Confusion: {
            /** N */
            n: number;
            /**
             * Labels
             * @description The commonest labels, in alphabetical order.
             */
            labels: string[];
            /**
             * Other Labels
             * @description How many rarer labels share one further row and column, after those of `labels`.
             */
            other_labels: number;
            /**
             * Counts
             * @description A row for each choice, and a column for each right answer.
             */
            counts: number[][];
            /**
             * Unknown
             * @description For each row, the misses whose right answer was not reported.
             */
            unknown: number[];
            /**
             * Kappa
             * @description Cohen's, over all labels. `null` if any answer is unknown, or there is only one label.
             */
            kappa: number | null;
        };
        /**
         * Costs
         * @description In any one unit. Acting alone breaks even at an error rate of gain / (gain + loss).
         */
        Costs: {
            /**
             * Gain
             * @description What a right decision gains.
             */
            gain: number;
            /**
             * Loss
             * @description What a wrong one loses.
             */
            loss: number;
        };
        /**
         * CoveragePoint
         * @description What acting on every score at or above `threshold` would have done.
         */
        CoveragePoint: {
            /** Threshold */
            threshold: number;
            /** N */
            n: number;
            /**
             * Coverage
             * @description The share automated, of the decisions with an outcome.
             */
            coverage: number;
            /** Hit Rate */
            hit_rate: number;
            /** Error */
            error: number;
            /** Error Ci Low */
            error_ci_low: number;
            /** Error Ci High */
            error_ci_high: number;
        };
        /**
         * CsvReceipts
         * @description The answer to a CSV body, with one result for each row that is not empty.
         */
        CsvReceipts: {
            /**
             * Stored
             * @default 0
             */
            stored: number;
            /**
             * Duplicate
             * @default 0
             */
            duplicate: number;
            /**
             * Held
             * @default 0
             */
            held: number;
            /**
             * Skipped
             * @default 0
             */
            skipped: number;
            /**
             * Rejected
             * @default 0
             */
            rejected: number;
            /** Results */
            results: components["schemas"]["Receipt"][];
            /** Ignored Columns */
            ignored_columns: string[];
        };
        /**
         * Curve
         * @description From a score to the chance of being right.
         *
         *     Isotonic: straight lines between the points (`scores`, `chances`), and level beyond them.
         *     The others: sigmoid(`slope` · logit(claim) + `intercept`), where the claim is the confidence, or
         *     (1 + separation) / 2. A temperature is 1 / `slope`.
         */
        Curve: {
            /**
             * Kind
             * @enum {string}
             */
            kind: "isotonic" | "platt" | "temperature" | "prior";
            /**
             * Scale
             * @enum {string}
             */
            scale: "separation" | "confidence" | "none";
            /**
             * Scores
             * @default []
             */
            scores: number[];
            /**
             * Chances
             * @default []
             */
            chances: number[];
            /**
             * Slope
             * @default 1
             */
            slope: number;
            /**
             * Intercept
             * @default 0
             */
            intercept: number;
        };
        /**
         * DecideRequest
         * @description A question for the judge.
         */
        DecideRequest: {
            /**
             * Category
             * @description The kind of decision, such as `ticket-routing`. Each has its own record, so reuse the same name.
             * @default default
             */
            category?: string;
            /**
             * Ref
             * @description Your own unique id for this decision. It makes a retry safe, and an outcome can name it.
             * @default null
             */
            ref?: string | null;
            /**
             * Item
             * @description Your own key for the question, the same for every judge that answers it. One outcome grades them all.
             * @default null
             */
            item?: string | null;
            /**
             * Version
             * @description Your own name for your prompt or release. Change it when they change: each has its own record.
             * @default null
             */
            version?: string | null;
            /**
             * Metadata
             * @description Any JSON object. Hit rates can be split by its keys.
             * @default null
             */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /**
             * Optiona
             * @description The first of two options. Send it with optionB, or send `options` instead.
             * @default null
             */
            optionA?: string | null;
            /**
             * Optionb
             * @description The second of two options.
             * @default null
             */
            optionB?: string | null;
            /**
             * Options
             * @description 2 to 1,000 options, each a string or {id, description}. A language model judge takes up to 26.
             * @default null
             */
            options?: (string | components["schemas"]["Option"])[] | null;
            /**
             * Task
             * @description The question, with all the context needed to answer it. The judge sees only this and the options.
             */
            task: string;
            /**
             * Rationale
             * @description Set to false to skip the explanation, which is faster and cheaper.
             * @default true
             */
            rationale?: boolean;
        };
        /** DecisionPage */
        DecisionPage: {
            /** Decisions */
            decisions: components["schemas"]["DecisionView"][];
            /** Next Cursor */
            next_cursor: string | null;
        };
        /**
         * DecisionView
         * @description A decision with its input and all that happened since.
         */
        DecisionView: {
            /**
             * Why
             * @description The reason for the action, for a person.
             */
            why: string;
            evidence: components["schemas"]["Evidence"] | null;
            /** @description `null` without probabilities, or until enough right answers are known. */
            conformal_set: components["schemas"]["ConformalSet"] | null;
            /** Calibrator Version */
            calibrator_version: number | null;
            /**
             * Job Id
             * @description Keep this: the outcome is reported against it.
             */
            job_id: string;
            /**
             * Status
             * @enum {string}
             */
            status: "running" | "done" | "failed" | "taught";
            /** Ref */
            ref: string | null;
            /**
             * Item
             * @description The caller's key for the question.
             */
            item: string | null;
            /**
             * Choice
             * @description The id of the chosen option: its letter, unless it was given one.
             */
            choice: string | null;
            /**
             * Option
             * @description The text of the chosen option.
             */
            option: string | null;
            /**
             * Separation
             * @description The top probability minus the runner-up's. A claim, not a measurement: obey `action` instead.
             */
            separation: number | null;
            /**
             * Confidence
             * @description The probability claimed for the choice.
             */
            confidence: number | null;
            /** Probabilities */
            probabilities: number[] | null;
            /** Rationale */
            rationale: string | null;
            /**
             * Answer
             * @description The free-text answer.
             */
            answer: string | null;
            /**
             * Stance
             * @description Whether that is direct, hedged or abstained. `unknown` where its language is not understood.
             */
            stance: ("direct" | "hedged" | "abstained" | "unknown") | null;
            /** Hedged */
            hedged: boolean | null;
            /** Abstained */
            abstained: boolean | null;
            /**
             * Groups
             * @description The group, by meaning, of the answer, which is 0, and then of each sample.
             */
            groups: number[] | null;
            /**
             * Entropy
             * @description Of the groups' shares, in nats.
             */
            entropy: number | null;
            /** Category */
            category: string;
            /** Judge */
            judge: string | null;
            /**
             * Version
             * @description The caller's own name for its prompt or release.
             */
            version: string | null;
            /** Signal */
            signal: string | null;
            /**
             * Action
             * @description auto: act alone. review: ask a person. review_elevated: ask, and flag it. refuse: do not act on it.
             * @enum {string}
             */
            action: "auto" | "review" | "review_elevated" | "refuse";
            /**
             * Owed
             * @description Whether an outcome must be reported. One that is owed and never comes counts against `auto`.
             */
            owed: boolean;
            /**
             * Spot Check
             * @description True if it would have had `auto`, and was drawn at random for review instead.
             */
            spot_check: boolean;
            /**
             * Calibrated
             * @description The chance that the choice is right, fitted to outcomes. `null` until there are enough.
             */
            calibrated: number | null;
            /** Policy Version */
            policy_version: number | null;
            judging: components["schemas"]["Judging"] | null;
            /** @description Why the decision failed. */
            error: components["schemas"]["Problem"] | null;
            /** Task */
            task: string | null;
            /** Options */
            options: components["schemas"]["Option"][] | null;
            /** Metadata */
            metadata: {
                [key: string]: unknown;
            } | null;
            /**
             * Source
             * @enum {string}
             */
            source: "decide" | "record" | "import" | "replay" | "historical";
            /**
             * Role
             * @description Set where the caller did not get this answer: a cascade went on past this `member`, or it is a `shadow`.
             */
            role: ("member" | "shadow") | null;
            /**
             * Parent
             * @description For a member or a shadow: the job id of the decision that the caller got, which holds the text.
             */
            parent: string | null;
            /** Token Name */
            token_name: string;
            /**
             * Decided At
             * Format: date-time
             */
            decided_at: string;
            /**
             * Received At
             * Format: date-time
             */
            received_at: string;
            /** Trace */
            trace: string | null;
            /** Step */
            step: number | null;
            /** Trace Id */
            trace_id: string | null;
            /** Latency Ms */
            latency_ms: number | null;
            /** Input Tokens */
            input_tokens: number | null;
            /** Output Tokens */
            output_tokens: number | null;
            /** Samples */
            samples: string[] | null;
            /** Erased At */
            erased_at: string | null;
            /** Taken */
            taken: ("auto_applied" | "approved" | "edited" | "rejected") | null;
            /**
             * Chance
             * @description The chance that it had of owing an outcome.
             */
            chance: number;
            /**
             * Outcome
             * @description Until a final one comes: `pending` if it is owed, and `unchecked` if not.
             * @enum {string}
             */
            outcome: "pending" | "unchecked" | "hit" | "miss" | "void" | "abstained";
            /** History */
            history: components["schemas"]["OutcomeEntry"][];
            /** Grades */
            grades: components["schemas"]["GradeEntry"][];
        };
        DecisionsJobIdQuery: {
            /**
             * Wait Seconds
             * @description How long to wait if it is still running.
             * @default 0
             */
            wait_seconds?: number;
        };
        DecisionsQuery: {
            /**
             * Limit
             * @default 100
             */
            limit?: number;
            /**
             * Cursor
             * @description The `next_cursor` of the page before.
             */
            cursor?: string | null;
            /**
             * Category
             * @description Only this category.
             */
            category?: string | null;
            /**
             * Judge
             * @description Only this judge.
             */
            judge?: string | null;
            /**
             * Since
             * @description Only decisions made at or after this time.
             */
            since?: (string | Date) | null;
            /**
             * Until
             * @description Only decisions made before this time.
             */
            until?: (string | Date) | null;
            /** Action */
            action?: ("auto" | "review" | "review_elevated" | "refuse") | null;
            /** Trace */
            trace?: string | null;
            /** Ref */
            ref?: string | null;
            /**
             * Item
             * @description Only the decisions on this item.
             */
            item?: string | null;
            /** Status */
            status?: ("running" | "done" | "failed" | "taught") | null;
            /** Outcome */
            outcome?: ("pending" | "unchecked" | "hit" | "miss" | "void" | "abstained") | null;
            /**
             * Version
             * @description Only this version of the caller's prompt or release.
             */
            version?: string | null;
            /**
             * Owed
             * @description Only decisions that owe an outcome, or only those that do not.
             */
            owed?: boolean | null;
            /**
             * Spot Check
             * @description Only spot checks, or only the rest.
             */
            spot_check?: boolean | null;
            /**
             * Order
             * @description Age goes by decided_at.
             * @default newest
             * @enum {string}
             */
            order?: "newest" | "oldest" | "highest_score" | "lowest_score";
        };
        /**
         * DrawRequest
         * @description A random sample of the hits and misses that have not been drawn or regraded.
         */
        DrawRequest: {
            /**
             * Category
             * @description Only this category.
             * @default null
             */
            category?: string | null;
            /**
             * Judge
             * @description Only this judge.
             * @default null
             */
            judge?: string | null;
            /**
             * Count
             * @description How many decisions to draw.
             * @default 20
             */
            count?: number;
            /**
             * Since
             * @description Only decisions whose outcome came at or after this time.
             * @default null
             */
            since?: (string | Date) | null;
        };
        /** Drawn */
        Drawn: {
            /** Items */
            items: components["schemas"]["QueueItem"][];
            /**
             * More
             * @description Whether others wait behind these.
             */
            more: boolean;
            /**
             * Drawn
             * @description How many were put into the queue.
             */
            drawn: number;
        };
        /**
         * DryRun
         * @description The rules run over past decisions, starting with no proofs, with each outcome as late as it really was.
         */
        DryRun: {
            /**
             * Decisions
             * @default 0
             */
            decisions: number;
            /**
             * Historical
             * @description Of those, the ones that were imported or replayed. They are shuffled and treated as live.
             * @default 0
             */
            historical: number;
            /**
             * Excluded
             * @description Of the decisions, those from before the spec was declared, which no proof counts.
             * @default 0
             */
            excluded: number;
            /**
             * Automated
             * @default 0
             */
            automated: number;
            /**
             * Spot Checks
             * @description Those that would have got `review` in place of `auto`.
             * @default 0
             */
            spot_checks: number;
            /**
             * Errors
             * @description Of the automated, those that were wrong or edited.
             * @default 0
             */
            errors: number;
            /**
             * Unknown
             * @description Of the automated, those that are pending, unchecked or void.
             * @default 0
             */
            unknown: number;
            /** Share Automated */
            share_automated: number | null;
            /**
             * Error Rate
             * @description Of the automated, estimated from the decisions that owed an outcome, each weighted by one over its chance.
             */
            error_rate: number | null;
            /**
             * Really Automated
             * @description How many of the decisions did get `auto`.
             * @default 0
             */
            really_automated: number;
            /**
             * Complete
             * @description False if only the latest decisions were used.
             */
            complete: boolean;
            /** Series */
            series: components["schemas"]["SeriesBacktest"][];
            /**
             * Warnings
             * @description What to know before applying the rules, such as that they will take `auto` away.
             * @default []
             */
            warnings: string[];
        };
        /** Erasure */
        Erasure: {
            /**
             * Erased
             * @description How many decisions had text removed.
             */
            erased: number;
        };
        /**
         * ErasureRequest
         * @description Which decisions to erase the text of. A decision must match every field that is sent.
         */
        ErasureRequest: {
            /**
             * Ref
             * @default null
             */
            ref?: string | null;
            /**
             * Job Id
             * @default null
             */
            job_id?: string | null;
            /**
             * Item
             * @default null
             */
            item?: string | null;
            /**
             * Category
             * @default null
             */
            category?: string | null;
            /**
             * Metadata
             * @description Keys and the values that they must have, such as {"user": "u-17"}.
             * @default null
             */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /**
             * Since
             * @description Only decisions made at or after this time.
             * @default null
             */
            since?: (string | Date) | null;
            /**
             * Before
             * @description Only decisions made before this time.
             * @default null
             */
            before?: (string | Date) | null;
        };
        /** ErrorBody */
        ErrorBody: {
            error: components["schemas"]["Problem"];
        };
        /**
         * Escape
         * @description How often a decision that got `auto` was wrong.
         */
        Escape: {
            /** Automated */
            automated: number;
            /**
             * N
             * @description Of the automated, those that are a hit or a miss, or were edited.
             */
            n: number;
            /**
             * Escapes
             * @description Of the n, the misses, and the edited ones that no regrade has called right.
             */
            escapes: number;
            /**
             * Sampled
             * @description Whether spot checks stand for automated decisions. The rate is then weighted, and is not escapes / n.
             * @default false
             */
            sampled: boolean;
            /**
             * Spot Checks
             * @description The spot checks that are a hit or a miss, or were edited.
             * @default 0
             */
            spot_checks: number;
            /**
             * Spot Checks Wrong
             * @default 0
             */
            spot_checks_wrong: number;
            /** @description Never fewer than `escapes`. `null` while there is nothing to estimate from. */
            estimated: components["schemas"]["EstimatedEscapes"] | null;
            /** Rate */
            rate: number | null;
            /** Ci Low */
            ci_low: number | null;
            /** Ci High */
            ci_high: number | null;
            /**
             * One In
             * @description The ratio is 1 to this. `null` with no escape.
             */
            one_in: number | null;
            /**
             * Advice
             * @enum {string}
             */
            advice: "tighten" | "watch" | "keep" | "may_loosen" | "too_few";
            /** Text */
            text: string;
        };
        /**
         * EstimatedEscapes
         * @description How many of the automated decisions were wrong, reported or not, with a 95% interval.
         */
        EstimatedEscapes: {
            /** Value */
            value: number;
            /** Ci Low */
            ci_low: number;
            /** Ci High */
            ci_high: number;
        };
        /**
         * Evidence
         * @description The record of the bin that the decision fell in, when it was made.
         */
        Evidence: {
            /** Spec */
            spec: string;
            /** Lo */
            lo: number;
            /** Hi */
            hi: number;
            /** N */
            n: number;
            /**
             * Sampled
             * @description Whether only some of the bin's decisions owed an outcome, so that the rate is weighted.
             * @default false
             */
            sampled: boolean;
            /** Hit Rate */
            hit_rate: number | null;
            /** Ci Low */
            ci_low: number | null;
            /** Ci High */
            ci_high: number | null;
        };
        /** Finding */
        Finding: {
            /**
             * Check
             * @enum {string}
             */
            check: "hit_rate" | "ece" | "auto" | "no_worse" | "decisions";
            /**
             * Status
             * @enum {string}
             */
            status: "pass" | "fail" | "insufficient";
            /** Category */
            category: string | null;
            /** Judge */
            judge: string | null;
            /** Version */
            version: string | null;
            /**
             * N
             * @description The outcomes or pairs behind it.
             */
            n: number;
            /**
             * Value
             * @description The hit rate, the ECE, the share in proven bins, or the new judge's hit rate minus the old one's.
             */
            value: number | null;
            /** Ci Low */
            ci_low: number | null;
            /** Ci High */
            ci_high: number | null;
            /** Threshold */
            threshold: number | null;
            /** Text */
            text: string;
        };
        /**
         * Fit
         * @description One version of a series' calibrator.
         */
        Fit: {
            /** Version */
            version: number;
            /**
             * Fitted At
             * Format: date-time
             */
            fitted_at: string;
            /** Hits */
            hits: number;
            /**
             * Misses
             * @description With `hits`, the series' outcomes at the time.
             */
            misses: number;
            /**
             * Sample
             * @description How many of them it was fitted to.
             */
            sample: number;
            curve: components["schemas"]["Curve"];
            /**
             * Typical Scores
             * @description The sample's median score in each bin of the policy's spec.
             */
            typical_scores: (number | null)[];
            /**
             * Conformal Floor
             * @description The least probability that puts an option in the conformal set. `null` where no set can be given.
             */
            conformal_floor: number | null;
            /**
             * Basis
             * @description The rules that it was fitted under.
             */
            basis: string;
            /** @description Where some choices are held back from `auto` or have rules of their own, the curve of the others. */
            cleared_curve: components["schemas"]["Curve"] | null;
            /**
             * Choice Curves
             * @description The curves of the choices that have a `max_error` of their own and `min_outcomes` outcomes.
             * @default {}
             */
            choice_curves: {
                [key: string]: components["schemas"]["Curve"];
            };
            /**
             * Typical Upper Scores
             * @description The lower edge of each upper part of the top bin, with the sample's median score there.
             * @default []
             */
            typical_upper_scores: [
                number,
                number
            ][];
            /**
             * Upper Shares
             * @description The lower edge of each upper part, with its estimated share of the top bin's decisions.
             * @default []
             */
            upper_shares: [
                number,
                number
            ][];
        };
        /**
         * Forecast
         * @description When a bin is likely to be proven, if its traffic, its lag and its error rate stay as they are.
         */
        Forecast: {
            /**
             * Likely At
             * Format: date-time
             */
            likely_at: string;
            /** Decisions Per Day */
            decisions_per_day: number;
            /** Share Owed */
            share_owed: number;
            /**
             * Lag Days
             * @description The median time from a decision to its outcome.
             */
            lag_days: number;
        };
        /** GradeEntry */
        GradeEntry: {
            /** Name */
            name: string;
            /**
             * Value
             * @description `null` for a label that is erased.
             */
            value: boolean | number | string | null;
            /** Comment */
            comment: string | null;
            /**
             * Current
             * @description False once a later grade of this name has replaced it.
             */
            current: boolean;
            /** Occurred At */
            occurred_at: string | null;
            /** Correction */
            correction: boolean;
            /** Id */
            id: string | null;
            /** Token Name */
            token_name: string;
            /**
             * Received At
             * Format: date-time
             */
            received_at: string;
        };
        /**
         * GradeRequest
         * @description One grader's view of a decision. It becomes the outcome only if the rule `grades` lists its name.
         */
        GradeRequest: {
            /**
             * Job Id
             * @description The id that decide or record returned. Send this or ref.
             * @default null
             */
            job_id?: string | null;
            /**
             * Ref
             * @description Your own id for the decision, if you gave it one.
             * @default null
             */
            ref?: string | null;
            /**
             * Name
             * @description The grader, such as `thumbs`, `stars` or `expert`. A decision has one current grade for each name.
             */
            name: string;
            /**
             * Value
             * @description A truth value, a number or a label.
             */
            value: boolean | number | string;
            /**
             * Comment
             * @default null
             */
            comment?: string | null;
            /**
             * Occurred At
             * @default null
             */
            occurred_at?: (string | Date) | null;
            /**
             * Correction
             * @description True to replace an earlier grade of this name that differs. The earlier one stays in the history.
             * @default false
             */
            correction?: boolean;
            /**
             * Id
             * @description Your own id for this report, new for each and the same in a retry. A retry then never undoes a later report.
             * @default null
             */
            id?: string | null;
        };
        /**
         * GradeRule
         * @description How to read one grader. A truth value needs only the name.
         */
        GradeRule: {
            /** Name */
            name: string;
            /**
             * Hit From
             * @description A number is a hit from this up.
             */
            hit_from?: number | null;
            /**
             * Hit To
             * @description A number is a hit up to this, for a grader whose low numbers are good.
             */
            hit_to?: number | null;
            /**
             * Hit Labels
             * @description The labels that are hits. Without it, plain words such as `pass` and `fail` are understood.
             */
            hit_labels?: string[] | null;
            /**
             * Miss Labels
             * @description The labels that are misses. Without it, every label that is not among hit_labels.
             */
            miss_labels?: string[] | null;
            /**
             * Earns
             * @description False reads the grader for the report alone, so that it never becomes the outcome.
             * @default true
             */
            earns?: boolean;
        };
        /** GraderDisagreement */
        GraderDisagreement: {
            /**
             * N
             * @description Drawn decisions that both reviewers called a hit or a miss.
             */
            n: number;
            /**
             * Too Lenient
             * @description A hit at first, and a miss on the second look.
             */
            too_lenient: number;
            /**
             * Too Strict
             * @description A miss at first, and a hit on the second look.
             */
            too_strict: number;
            /** Rate */
            rate: number | null;
            /** Ci Low */
            ci_low: number | null;
            /** Ci High */
            ci_high: number | null;
            /**
             * First By
             * @description The name of the token that gave the first outcomes.
             */
            first_by: string;
        };
        /**
         * GraderRecord
         * @description One grader of a category, against the outcomes that it did not supply. Rates are weighted by sampling.
         */
        GraderRecord: {
            /** Category */
            category: string;
            /** Name */
            name: string;
            /**
             * Earns
             * @description Whether the rule `grades` lets it become the outcome.
             */
            earns: boolean;
            /**
             * Graded
             * @description Decisions that have a grade of this name.
             */
            graded: number;
            /**
             * Supplied
             * @description Those whose outcome is this grade. They are not compared.
             */
            supplied: number;
            /**
             * Unreadable
             * @description Those whose number or label the rule does not say how to read. They earn nothing, and are not compared.
             */
            unreadable: number;
            /**
             * N
             * @description Those that were compared: they owed an outcome, and have a hit or a miss from elsewhere.
             */
            n: number;
            /** Agreement */
            agreement: number | null;
            /** Ci Low */
            ci_low: number | null;
            /** Ci High */
            ci_high: number | null;
            /**
             * Kappa
             * @description Cohen's kappa. `null` where the grader and the outcomes all say one thing.
             */
            kappa: number | null;
            /**
             * Too Lenient
             * @description Misses that it called hits.
             */
            too_lenient: number;
            /**
             * Too Lenient Rate
             * @description Their share of the misses.
             */
            too_lenient_rate: number | null;
            /**
             * Too Strict
             * @description Hits that it called misses.
             */
            too_strict: number;
            /**
             * Too Strict Rate
             * @description Their share of the hits.
             */
            too_strict_rate: number | null;
        };
        GradesHeldQuery: {
            /**
             * Limit
             * @default 100
             */
            limit?: number;
            /**
             * Cursor
             * @description The `next_cursor` of the page before.
             */
            cursor?: string | null;
        };
        /** Health */
        Health: {
            /**
             * Status
             * @default ok
             * @constant
             */
            status: "ok";
        };
        /**
         * HeldGrade
         * @description A grade whose ref has no decision yet.
         */
        HeldGrade: {
            /** Ref */
            ref: string;
            /** Name */
            name: string;
            /**
             * Value
             * @description `null` for a label that is erased.
             */
            value: boolean | number | string | null;
            /** Comment */
            comment: string | null;
            /** Token Name */
            token_name: string;
            /**
             * Received At
             * Format: date-time
             */
            received_at: string;
        };
        /** HeldGrades */
        HeldGrades: {
            /** Held */
            held: components["schemas"]["HeldGrade"][];
            /** Next Cursor */
            next_cursor: string | null;
        };
        /** HeldOutcome */
        HeldOutcome: {
            /**
             * Id
             * @description The sender's own id for the report.
             */
            id: string | null;
            /**
             * Result
             * @description `null` while the entry is held.
             */
            result: ("hit" | "miss" | "void") | null;
            /** Correct */
            correct: boolean | null;
            /** Best */
            best: string | null;
            /** Void */
            void: boolean;
            /** Outside Options */
            outside_options: boolean;
            /** Occurred At */
            occurred_at: string | null;
            /** Settles At */
            settles_at: string | null;
            /** Note */
            note: string | null;
            /** Correction */
            correction: boolean;
            /** Token Name */
            token_name: string;
            /**
             * Received At
             * Format: date-time
             */
            received_at: string;
            /** Retracted At */
            retracted_at: string | null;
            /**
             * Problem
             * @description Why a held entry could not join its decision, or why a person must compare `best` with the answer.
             */
            problem: string | null;
            /**
             * Grade
             * @description The name of the grade that it was worked out from. `null` for an explicit outcome.
             */
            grade: string | null;
            /**
             * Shared From
             * @description The job id of the decision on the same item whose outcome it was worked out from.
             */
            shared_from: string | null;
            /** Ref */
            ref: string | null;
            /**
             * Item
             * @description Set where the outcome named an item in place of a ref.
             */
            item: string | null;
        };
        /** HeldPage */
        HeldPage: {
            /** Held */
            held: components["schemas"]["HeldOutcome"][];
            /** Next Cursor */
            next_cursor: string | null;
        };
        /** IssuedToken */
        IssuedToken: {
            /** Id */
            id: number;
            /** Project */
            project: string;
            /** Name */
            name: string;
            /** Scopes */
            scopes: ("decide" | "outcomes" | "review" | "figures" | "read" | "admin")[];
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Expires At */
            expires_at: string | null;
            /** Revoked At */
            revoked_at: string | null;
            /**
             * Secret
             * @description What to send as the bearer token. It is given this once.
             */
            secret: string;
        };
        /**
         * Judging
         * @description How a verdict came about. It holds no user's text, so erasure leaves it.
         */
        Judging: {
            /**
             * Rotations
             * @default []
             */
            rotations: components["schemas"]["Rotation"][];
            /**
             * Members
             * @default []
             */
            members: components["schemas"]["Member"][];
            /**
             * Disagreement
             * @description For a panel, from 0 to 1: how far its members differ. High calls for more information.
             */
            disagreement: number | null;
            /**
             * Doubt
             * @description For a panel, from 0 to 1: the doubt that its members share. High calls for a person.
             */
            doubt: number | null;
            /**
             * Similar
             * @description For the learned judge: the most similar earlier decisions whose answers were known.
             * @default []
             */
            similar: components["schemas"]["SimilarDecision"][];
            /**
             * Calls
             * @default 0
             */
            calls: number;
            /** Input Tokens */
            input_tokens: number | null;
            /** Output Tokens */
            output_tokens: number | null;
        };
        /**
         * LabelScore
         * @description A class and its probability.
         */
        LabelScore: {
            /** Label */
            label: string;
            /** Score */
            score: number;
        };
        /**
         * Member
         * @description The answer of one judge on a panel.
         */
        Member: {
            /** Judge */
            judge: string;
            /** Probabilities */
            probabilities: number[];
            /** Rotations */
            rotations: components["schemas"]["Rotation"][];
        };
        /** MemberUse */
        MemberUse: {
            /**
             * Calls
             * @description Requests to a model. The learned judge makes none.
             */
            calls: number;
            /**
             * Tokens
             * @description Input and output together, as far as the providers reported them.
             */
            tokens: number;
            /**
             * Reference
             * @description As hitrate.toml refers to it.
             */
            reference: string;
            /**
             * Name
             * @description What its rows are filed under, before the fingerprint.
             */
            name: string;
            /**
             * Judges
             * @description The full names of those rows, by which its tables and proofs are found.
             */
            judges: string[];
            /** Asked */
            asked: number;
            /** Failed */
            failed: number;
            /**
             * Need Best
             * @description Its answers that owe an outcome and have none, since they differ from one that got only `correct`.
             */
            need_best: number;
            /**
             * Answered
             * @description The questions on which its answer was the one that the caller got.
             */
            answered: number;
        };
        /**
         * Money
         * @description The gain of the right automated decisions, less the loss of the wrong ones, in the unit of `costs`.
         */
        Money: {
            /** Value */
            value: number;
            /**
             * Ci Low
             * @description With ci_high, what the ends of the interval of the escapes give.
             */
            ci_low: number;
            /** Ci High */
            ci_high: number;
        };
        /** Multiclass */
        Multiclass: {
            /**
             * N
             * @description Decisions with an outcome and a probability for each option. Of a sample, only those that were drawn.
             */
            n: number;
            /**
             * Unknown
             * @description Of the n, the misses whose right answer was not reported. With any, there are no figures and no curves.
             */
            unknown: number;
            /**
             * Brier
             * @description The squared error summed over the classes, and halved where every decision has two, as in scikit-learn.
             */
            brier: number | null;
            /** Log Loss */
            log_loss: number | null;
            /**
             * Classwise Ece
             * @description The mean of the classes' ECEs, each weighed by the decisions that offered it.
             */
            classwise_ece: number | null;
            /**
             * Classes By
             * @description `position` where the options are not one small set of labels, so that A, B and so on are the classes.
             * @default label
             * @enum {string}
             */
            classes_by: "label" | "position";
            /**
             * Positive
             * @description Of two classes, the one whose curve is drawn.
             */
            positive: string | null;
            /**
             * Auroc
             * @description Of two classes, how well the positive one's probability ranks its cases first, as in scikit-learn.
             */
            auroc: number | null;
            /**
             * Warning
             * @description Of two classes, a sentence where the positive one's probability is surely off, which a verdict may not show.
             */
            warning: string | null;
            /**
             * Classes
             * @description Empty, and with no classwise_ece, where the report's tables would have too many curves between them.
             * @default []
             */
            classes: components["schemas"]["ClassCurve"][];
        };
        /**
         * OnceApplied
         * @description How many of the latest decisions would earn `auto` if they came again, before spot checks are drawn.
         */
        OnceApplied: {
            /** Latest */
            latest: number;
            /**
             * Auto Before
             * @description Under the rules in force.
             */
            auto_before: number;
            /**
             * Auto After
             * @description Under the proposed rules, by the proofs that applying them would give. `null` if there was no time for those.
             */
            auto_after: number | null;
            /**
             * Losing Auto
             * @description Those that earn it before and not after.
             */
            losing_auto: number | null;
        };
        /**
         * Option
         * @description One thing that may be chosen. An option sent as a plain string has its letter as its id.
         */
        Option: {
            /** Id */
            id: string;
            /** Description */
            description: string;
        };
        /** OutcomeEntry */
        OutcomeEntry: {
            /**
             * Id
             * @description The sender's own id for the report.
             */
            id: string | null;
            /**
             * Result
             * @description `null` while the entry is held.
             */
            result: ("hit" | "miss" | "void") | null;
            /** Correct */
            correct: boolean | null;
            /** Best */
            best: string | null;
            /** Void */
            void: boolean;
            /** Outside Options */
            outside_options: boolean;
            /** Occurred At */
            occurred_at: string | null;
            /** Settles At */
            settles_at: string | null;
            /** Note */
            note: string | null;
            /** Correction */
            correction: boolean;
            /** Token Name */
            token_name: string;
            /**
             * Received At
             * Format: date-time
             */
            received_at: string;
            /** Retracted At */
            retracted_at: string | null;
            /**
             * Problem
             * @description Why a held entry could not join its decision, or why a person must compare `best` with the answer.
             */
            problem: string | null;
            /**
             * Grade
             * @description The name of the grade that it was worked out from. `null` for an explicit outcome.
             */
            grade: string | null;
            /**
             * Shared From
             * @description The job id of the decision on the same item whose outcome it was worked out from.
             */
            shared_from: string | null;
        };
        /**
         * OutcomeRequest
         * @description What happened, as one of correct, best and void.
         */
        OutcomeRequest: {
            /**
             * Job Id
             * @description The id that decide or record returned. Send this or ref.
             * @default null
             */
            job_id?: string | null;
            /**
             * Ref
             * @description Your own id for the decision, if you gave it one.
             * @default null
             */
            ref?: string | null;
            /**
             * Item
             * @description Your own key for the question, in place of job_id and ref. The outcome grades every decision on it.
             * @default null
             */
            item?: string | null;
            /**
             * Correct
             * @description Whether the choice was right as proposed, before anyone mended it.
             * @default null
             */
            correct?: boolean | null;
            /**
             * Best
             * @description The right answer: an option's id, text or letter.
             * @default null
             */
            best?: string | null;
            /**
             * Void
             * @description True when nobody will ever know.
             * @default null
             */
            void?: boolean | null;
            /**
             * Occurred At
             * @default null
             */
            occurred_at?: (string | Date) | null;
            /**
             * Settles At
             * @description The outcome stays pending until this time, and a later outcome replaces it.
             * @default null
             */
            settles_at?: (string | Date) | null;
            /**
             * Note
             * @default null
             */
            note?: string | null;
            /**
             * Correction
             * @description True to replace an earlier outcome that differs. The earlier one stays in the history.
             * @default false
             */
            correction?: boolean;
            /**
             * Id
             * @description Your own id for this report, new for each and the same in a retry. A retry then never undoes a later report.
             * @default null
             */
            id?: string | null;
        };
        OutcomesHeldQuery: {
            /**
             * Limit
             * @default 100
             */
            limit?: number;
            /**
             * Cursor
             * @description The `next_cursor` of the page before.
             */
            cursor?: string | null;
        };
        /** PeriodDisagreement */
        PeriodDisagreement: {
            /**
             * N
             * @description Drawn decisions that both reviewers called a hit or a miss.
             */
            n: number;
            /**
             * Too Lenient
             * @description A hit at first, and a miss on the second look.
             */
            too_lenient: number;
            /**
             * Too Strict
             * @description A miss at first, and a hit on the second look.
             */
            too_strict: number;
            /** Rate */
            rate: number | null;
            /** Ci Low */
            ci_low: number | null;
            /** Ci High */
            ci_high: number | null;
            /**
             * Start
             * Format: date
             * @description The first day of the week or month in which the first outcomes were given.
             */
            start: string;
        };
        /**
         * Pin
         * @description A bin's action, fixed by hand.
         */
        Pin: {
            /**
             * Lo
             * @description The bin's lower edge.
             */
            lo: number;
            /**
             * Hi
             * @description Its upper edge, which is filled in if left out.
             */
            hi?: number | null;
            /**
             * Action
             * @enum {string}
             */
            action: "auto" | "review" | "review_elevated" | "refuse";
            /**
             * Judge
             * @description Pin it for this judge alone. Without it the pin holds for every judge, future ones too.
             */
            judge?: string | null;
        };
        PolicyCalibratorsQuery: {
            /**
             * Category
             * @description Only this category.
             */
            category?: string | null;
            /**
             * Judge
             * @description Only this judge.
             */
            judge?: string | null;
        };
        PolicyQuery: {
            /**
             * Category
             * @description Only this category.
             */
            category?: string | null;
            /**
             * Judge
             * @description Only this judge.
             */
            judge?: string | null;
        };
        /**
         * PolicyRequest
         * @description A change to the policy. A rule that is left out stays as it is, and `null` goes back to the inherited value.
         */
        PolicyRequest: {
            /**
             * Spec
             * @description The bin spec whose bins are proven.
             * @default null
             */
            spec?: string | null;
            /**
             * Max Error
             * @description The error rate that a bin must be proven to stay within.
             * @default null
             */
            max_error?: number | null;
            /**
             * @description Derives max_error. Send one or the other.
             * @default null
             */
            costs?: components["schemas"]["Costs"] | null;
            /** @default null */
            thresholds?: components["schemas"]["ThresholdChanges"] | null;
            /**
             * Min Outcomes
             * @description Outcomes needed before scores are calibrated.
             * @default null
             */
            min_outcomes?: number | null;
            /**
             * Outcome Due
             * @description How long a proof waits for an outcome before it counts a miss: `14d`, `6h`, `90s` or `PT30M`.
             * @default null
             */
            outcome_due?: string | null;
            /**
             * Calibrator
             * @default null
             */
            calibrator?: ("isotonic" | "platt" | "temperature" | "prior") | null;
            /**
             * Base Rate
             * @description For the `prior` calibrator: the true share of hits. The observed share is used without it.
             * @default null
             */
            base_rate?: number | null;
            /**
             * Training Rate
             * @description For the `prior` calibrator: the share of hits in the judge's rebalanced training data.
             * @default null
             */
            training_rate?: number | null;
            /**
             * Coverage
             * @description The chance that a conformal set holds the right option.
             * @default null
             */
            coverage?: number | null;
            /**
             * Allow Auto
             * @description False withholds `auto`, pinned or proven.
             * @default null
             */
            allow_auto?: boolean | null;
            /**
             * Pins
             * @description Replaces the whole list.
             * @default null
             */
            pins?: components["schemas"]["Pin"][] | null;
            /**
             * Spot Check
             * @description The share of would-be `auto` decisions that get `review` instead. With 0, they owe outcomes like the rest.
             * @default null
             */
            spot_check?: number | null;
            /**
             * Sample
             * @description The share of the decisions that would not get `auto` that owe an outcome.
             * @default null
             */
            sample?: number | null;
            /**
             * Choices
             * @description Rules for single choices, by the option's id or else its text. Replaces them all.
             * @default null
             */
            choices?: {
                [key: string]: components["schemas"]["ChoiceRules"];
            } | null;
            /**
             * Review Minutes
             * @description How long a person takes to review one decision.
             * @default null
             */
            review_minutes?: number | null;
            /**
             * Grades
             * @description The graders whose grades become the outcome, the first present winning. Replaces the whole list.
             * @default null
             */
            grades?: components["schemas"]["GradeRule"][] | null;
            /**
             * Category
             * @description Change this category's rules. Without it, the project's rules, which categories inherit.
             * @default null
             */
            category?: string | null;
            /**
             * Dry Run
             * @description Store nothing, and show what these rules would have automated.
             * @default false
             */
            dry_run?: boolean;
            /**
             * Expected Version
             * @description The `version` that you read. If the policy is at another, the change is refused as a `conflict`.
             * @default null
             */
            expected_version?: number | null;
        };
        /** PolicyVersion */
        PolicyVersion: {
            /**
             * Spec
             * @default deciles
             */
            spec: string;
            /**
             * Max Error
             * @default 0.05
             */
            max_error: number;
            /** @description What max_error was derived from, if it was. */
            costs: components["schemas"]["Costs"] | null;
            /**
             * @default {
             *       "auto": 0.85,
             *       "review": 0.65,
             *       "review_elevated": 0.45
             *     }
             */
            thresholds: components["schemas"]["Thresholds"];
            /**
             * Min Outcomes
             * @default 50
             */
            min_outcomes: number;
            /**
             * Outcome Due
             * Format: duration
             * @default P14D
             */
            outcome_due: string;
            /**
             * Calibrator
             * @default isotonic
             * @enum {string}
             */
            calibrator: "isotonic" | "platt" | "temperature" | "prior";
            /** Base Rate */
            base_rate: number | null;
            /**
             * Training Rate
             * @default 0.5
             */
            training_rate: number;
            /**
             * Coverage
             * @default 0.9
             */
            coverage: number;
            /**
             * Allow Auto
             * @default true
             */
            allow_auto: boolean;
            /**
             * Pins
             * @default []
             */
            pins: components["schemas"]["Pin"][];
            /**
             * Spot Check
             * @default 0.1
             */
            spot_check: number;
            /**
             * Sample
             * @default 1
             */
            sample: number;
            /**
             * Choices
             * @default {}
             */
            choices: {
                [key: string]: components["schemas"]["ChoiceRules"];
            };
            /** Review Minutes */
            review_minutes: number | null;
            /**
             * Grades
             * @default []
             */
            grades: components["schemas"]["GradeRule"][];
            /** Version */
            version: number;
            /** Changed At */
            changed_at: string | null;
            /** Changed By */
            changed_by: string | null;
            /** Categories */
            categories: {
                [key: string]: components["schemas"]["Rules"];
            };
        };
        /**
         * PolicyView
         * @description The rules of `category`, or else of the project, and where every bin stands.
         */
        PolicyView: {
            /**
             * Spec
             * @default deciles
             */
            spec: string;
            /**
             * Max Error
             * @default 0.05
             */
            max_error: number;
            /** @description What max_error was derived from, if it was. */
            costs: components["schemas"]["Costs"] | null;
            /**
             * @default {
             *       "auto": 0.85,
             *       "review": 0.65,
             *       "review_elevated": 0.45
             *     }
             */
            thresholds: components["schemas"]["Thresholds"];
            /**
             * Min Outcomes
             * @default 50
             */
            min_outcomes: number;
            /**
             * Outcome Due
             * Format: duration
             * @default P14D
             */
            outcome_due: string;
            /**
             * Calibrator
             * @default isotonic
             * @enum {string}
             */
            calibrator: "isotonic" | "platt" | "temperature" | "prior";
            /** Base Rate */
            base_rate: number | null;
            /**
             * Training Rate
             * @default 0.5
             */
            training_rate: number;
            /**
             * Coverage
             * @default 0.9
             */
            coverage: number;
            /**
             * Allow Auto
             * @default true
             */
            allow_auto: boolean;
            /**
             * Pins
             * @default []
             */
            pins: components["schemas"]["Pin"][];
            /**
             * Spot Check
             * @default 0.1
             */
            spot_check: number;
            /**
             * Sample
             * @default 1
             */
            sample: number;
            /**
             * Choices
             * @default {}
             */
            choices: {
                [key: string]: components["schemas"]["ChoiceRules"];
            };
            /** Review Minutes */
            review_minutes: number | null;
            /**
             * Grades
             * @default []
             */
            grades: components["schemas"]["GradeRule"][];
            /**
             * Version
             * @description 0 until the policy is first changed.
             */
            version: number;
            /** Changed At */
            changed_at: string | null;
            /** Changed By */
            changed_by: string | null;
            /** Category */
            category: string | null;
            /**
             * Categories
             * @description The categories that have rules of their own.
             */
            categories: {
                [key: string]: components["schemas"]["Rules"];
            };
            /** Series */
            series: components["schemas"]["SeriesPolicy"][];
            /**
             * Restarts
             * @description The latest, newest first.
             */
            restarts: components["schemas"]["RestartView"][];
            dry_run: components["schemas"]["DryRun"] | null;
        };
        PostGradesQuery: {
            /**
             * Unmatched
             * @description What to do with an outcome for an unknown decision.
             * @default hold
             * @enum {string}
             */
            unmatched?: "hold" | "skip";
            /**
             * On Conflict
             * @description `latest` lets the outcome with the later occurred_at stand.
             * @default reject
             * @enum {string}
             */
            on_conflict?: "reject" | "latest";
        };
        PostOutcomesQuery: {
            /**
             * Unmatched
             * @description What to do with an outcome for an unknown decision.
             * @default hold
             * @enum {string}
             */
            unmatched?: "hold" | "skip";
            /**
             * On Conflict
             * @description `latest` lets the outcome with the later occurred_at stand.
             * @default reject
             * @enum {string}
             */
            on_conflict?: "reject" | "latest";
            /**
             * Map
             * @description For CSV: where fields are, such as ref=id,best=gold.
             */
            map?: string | null;
            /**
             * Dates
             * @description For CSV: the order of day, month and year in 01/02/26.
             */
            dates?: ("dmy" | "mdy" | "ymd") | null;
            /**
             * Missing
             * @description For CSV: text, such as NA, to read as an empty cell.
             */
            missing?: string | null;
        };
        /** Problem */
        Problem: {
            /** Code */
            code: string;
            /** Message */
            message: string;
        };
        PutPolicyQuery: {
            /**
             * Dry Run
             * @default false
             */
            dry_run?: boolean;
        };
        /**
         * Quality
         * @description By five-fold cross-validation, so no decision is scored by a curve that saw it.
         */
        Quality: {
            /** N */
            n: number;
            /**
             * Ece Before
             * @description Of the stated confidence. `null` where decisions have none.
             */
            ece_before: number | null;
            /** Ece After */
            ece_after: number;
            /** Brier Before */
            brier_before: number | null;
            /** Brier After */
            brier_after: number;
        };
        /** Queue */
        Queue: {
            /** Items */
            items: components["schemas"]["QueueItem"][];
            /**
             * More
             * @description Whether others wait behind these.
             */
            more: boolean;
        };
        /**
         * QueueItem
         * @description A decision's question. Its choice, score, action, rationale, metadata and any outcome are left out.
         */
        QueueItem: {
            /** Job Id */
            job_id: string;
            /** Ref */
            ref: string | null;
            /**
             * Kind
             * @description What the answer will be stored as.
             * @enum {string}
             */
            kind: "outcome" | "regrade";
            /** Category */
            category: string;
            /**
             * Decided At
             * Format: date-time
             */
            decided_at: string;
            /**
             * Task
             * @description `null` where the text was never sent or is erased. The ref then says where to look.
             */
            task: string | null;
            /**
             * Options
             * @description `null` where the answer is a free label. An erased option has only its id.
             */
            options: components["schemas"]["Option"][] | null;
            /**
             * Free Text
             * @description Whether the decision is a written answer, which is reviewed as right or wrong.
             */
            free_text: boolean;
            /** Answer */
            answer: string | null;
            /**
             * Reference
             * @description A `best` that was reported for the answer, and that only a person can compare with it.
             */
            reference: string | null;
        };
        QueueQuery: {
            /**
             * Category
             * @description Only this category.
             */
            category?: string | null;
            /**
             * Judge
             * @description Only this judge.
             */
            judge?: string | null;
            /**
             * Version
             * @description Only this version of the caller's prompt or release.
             */
            version?: string | null;
            /**
             * Part
             * @description Only one part of the queue: spot_checks, elevated, proofs, regrades or rest.
             */
            part?: ("spot_checks" | "elevated" | "proofs" | "regrades" | "rest") | null;
            /**
             * Limit
             * @description How many to list at most.
             * @default 100
             */
            limit?: number;
        };
        /**
         * Receipt
         * @description What became of one item of a write.
         */
        Receipt: {
            /**
             * Status
             * @enum {string}
             */
            status: "stored" | "duplicate" | "held" | "skipped" | "rejected";
            /** Job Id */
            job_id?: string | null;
            /** Ref */
            ref?: string | null;
            /** Outcome */
            outcome?: ("pending" | "unchecked" | "hit" | "miss" | "void" | "abstained") | null;
            /** Outside Options */
            outside_options?: boolean | null;
            /** Action */
            action?: ("auto" | "review" | "review_elevated" | "refuse") | null;
            error?: components["schemas"]["Problem"] | null;
            /** Owed */
            owed?: boolean | null;
            /** Spot Check */
            spot_check?: boolean | null;
        };
        /**
         * Receipts
         * @description The answer to an array: counts by status, and one result for each item, in order.
         */
        Receipts: {
            /**
             * Stored
             * @default 0
             */
            stored: number;
            /**
             * Duplicate
             * @default 0
             */
            duplicate: number;
            /**
             * Held
             * @default 0
             */
            held: number;
            /**
             * Skipped
             * @default 0
             */
            skipped: number;
            /**
             * Rejected
             * @default 0
             */
            rejected: number;
            /** Results */
            results: components["schemas"]["Receipt"][];
        };
        /**
         * RecordRequest
         * @description A decision made elsewhere: a choice or a free-text answer, with or without a score.
         */
        RecordRequest: {
            /**
             * Category
             * @description The kind of decision, such as `ticket-routing`. Each has its own record, so reuse the same name.
             * @default default
             */
            category?: string;
            /**
             * Ref
             * @description Your own unique id for this decision. It makes a retry safe, and an outcome can name it.
             * @default null
             */
            ref?: string | null;
            /**
             * Item
             * @description Your own key for the question, the same for every judge that answers it. One outcome grades them all.
             * @default null
             */
            item?: string | null;
            /**
             * Version
             * @description Your own name for your prompt or release. Change it when they change: each has its own record.
             * @default null
             */
            version?: string | null;
            /**
             * Metadata
             * @description Any JSON object. Hit rates can be split by its keys.
             * @default null
             */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /**
             * Optiona
             * @description The first of two options. Send it with optionB, or send `options` instead.
             * @default null
             */
            optionA?: string | null;
            /**
             * Optionb
             * @description The second of two options.
             * @default null
             */
            optionB?: string | null;
            /**
             * Options
             * @description 2 to 1,000 options, each a string or {id, description}. A language model judge takes up to 26.
             * @default null
             */
            options?: (string | components["schemas"]["Option"])[] | null;
            /**
             * Confidence
             * @description The probability claimed for the choice, from 0 to 1.
             * @default null
             */
            confidence?: number | null;
            /**
             * Separation
             * @description How far the choice stands ahead of the runner-up, from 0 to 1.
             * @default null
             */
            separation?: number | null;
            /**
             * Probabilities
             * @description One for each option, in order, summing to 1. Or by name, {"joy": 0.7, "fear": 0.3}, or as {label, score}.
             * @default null
             */
            probabilities?: (number | components["schemas"]["LabelScore"])[] | {
                [key: string]: number;
            } | null;
            /**
             * Judge
             * @description The model and prompt version that chose. Without it the decision can never earn `auto`.
             * @default null
             */
            judge?: string | null;
            /**
             * Signal
             * @description Where the score came from.
             * @default null
             */
            signal?: ("logprob" | "verbalized" | "votes" | "similarity" | "agreement" | "sequence") | null;
            /**
             * Task
             * @description The question that was answered.
             * @default null
             */
            task?: string | null;
            /**
             * Choice
             * @description What was chosen: an option's id, text or letter, or any label when there are no options.
             * @default null
             */
            choice?: string | null;
            /**
             * Rationale
             * @default null
             */
            rationale?: string | null;
            /**
             * Decided At
             * @description When it was decided, if not now.
             * @default null
             */
            decided_at?: (string | Date) | null;
            /**
             * Trace
             * @description An id shared by the steps of one run of an agent.
             * @default null
             */
            trace?: string | null;
            /**
             * Step
             * @description This decision's place in its trace.
             * @default null
             */
            step?: number | null;
            /**
             * Answer
             * @description A free-text answer, in place of options and a choice.
             * @default null
             */
            answer?: string | null;
            /**
             * Samples
             * @description Other answers to the same task. How far they agree with the answer is its score, unless you send one.
             * @default null
             */
            samples?: string[] | null;
            /**
             * Logprobs
             * @description The natural logarithm of the probability of each token of the answer. They give a score, and are not stored.
             * @default null
             */
            logprobs?: number[] | null;
            /**
             * Hedged
             * @description Whether the answer voices doubt. By default its words decide.
             * @default null
             */
            hedged?: boolean | null;
            /**
             * Abstained
             * @description Whether the answer declines the task. By default its words decide.
             * @default null
             */
            abstained?: boolean | null;
            /**
             * Input Tokens
             * @default null
             */
            input_tokens?: number | null;
            /**
             * Output Tokens
             * @default null
             */
            output_tokens?: number | null;
            /**
             * Latency Ms
             * @default null
             */
            latency_ms?: number | null;
        };
        /**
         * RegradeRequest
         * @description A second opinion, as one of correct, best and void. It never changes the outcome.
         */
        RegradeRequest: {
            /**
             * Job Id
             * @description The id that decide or record returned. Send this or ref.
             * @default null
             */
            job_id?: string | null;
            /**
             * Ref
             * @description Your own id for the decision, if you gave it one.
             * @default null
             */
            ref?: string | null;
            /**
             * Correct
             * @description Whether the choice was right as proposed, before anyone mended it.
             * @default null
             */
            correct?: boolean | null;
            /**
             * Best
             * @description The right answer: an option's id, text or letter.
             * @default null
             */
            best?: string | null;
            /**
             * Void
             * @description True when the second reviewer cannot tell.
             * @default null
             */
            void?: boolean | null;
        };
        /** RegradeView */
        RegradeView: {
            /** Job Id */
            job_id: string;
            /** Ref */
            ref: string | null;
            /** Category */
            category: string;
            /** Judge */
            judge: string | null;
            /**
             * Drawn
             * @description False where someone chose the decision.
             */
            drawn: boolean;
            /**
             * First Result
             * @description The outcome as it stood when it was drawn or regraded.
             * @enum {string}
             */
            first_result: "hit" | "miss" | "void";
            /** First By */
            first_by: string;
            /**
             * Result
             * @enum {string}
             */
            result: "hit" | "miss" | "void";
            /** Token Name */
            token_name: string;
            /**
             * Received At
             * Format: date-time
             */
            received_at: string;
        };
        /**
         * Regrades
         * @description Only drawn decisions count, since chosen ones are no sample.
         */
        Regrades: {
            /**
             * N
             * @description Drawn decisions that both reviewers called a hit or a miss.
             */
            n: number;
            /**
             * Too Lenient
             * @description A hit at first, and a miss on the second look.
             */
            too_lenient: number;
            /**
             * Too Strict
             * @description A miss at first, and a hit on the second look.
             */
            too_strict: number;
            /** Rate */
            rate: number | null;
            /** Ci Low */
            ci_low: number | null;
            /** Ci High */
            ci_high: number | null;
            /**
             * Waiting
             * @description Drawn, and not yet regraded.
             */
            waiting: number;
            /** Void */
            void: number;
            /** Chosen */
            chosen: number;
            /** Periods */
            periods: components["schemas"]["PeriodDisagreement"][];
            /** Graders */
            graders: components["schemas"]["GraderDisagreement"][];
            /**
             * Disagreements
             * @description The latest, drawn or chosen, newest first.
             */
            disagreements: components["schemas"]["RegradeView"][];
        };
        RegradesQuery: {
            /**
             * Category
             * @description Only this category.
             */
            category?: string | null;
            /**
             * Judge
             * @description Only this judge.
             */
            judge?: string | null;
            /**
             * By
             * @description The length of a period: week or month.
             * @default week
             * @enum {string}
             */
            by?: "week" | "month";
        };
        /** Report */
        Report: {
            /** Spec */
            spec: string;
            /** Exploratory */
            exploratory: boolean;
            /** Tables */
            tables: components["schemas"]["ReportTable"][];
            /**
             * Graders
             * @description Each grader against the outcomes, by category.
             * @default []
             */
            graders: components["schemas"]["GraderRecord"][];
        };
        ReportQuery: {
            /**
             * Category
             * @description Only this category.
             */
            category?: string | null;
            /**
             * Judge
             * @description Only this judge.
             */
            judge?: string | null;
            /**
             * Since
             * @description Only decisions made at or after this time.
             */
            since?: (string | Date) | null;
            /**
             * Until
             * @description Only decisions made before this time.
             */
            until?: (string | Date) | null;
            /**
             * Version
             * @description Only this version.
             */
            version?: string | null;
            /**
             * Spec
             * @description The name of a declared bin spec.
             * @default deciles
             */
            spec?: string;
            /**
             * By
             * @description What gets its own table: any of category, judge, version, choice, week, month, step and metadata.KEY, or none.
             * @default category,judge,version
             */
            by?: string;
            /**
             * Exploratory
             * @description Also count the decisions that the spec excludes because it was declared after their outcomes.
             * @default false
             */
            exploratory?: boolean;
        };
        /** ReportTable */
        ReportTable: {
            /**
             * Category
             * @description `null` where categories are pooled.
             */
            category: string | null;
            /**
             * Judge
             * @description `null` where judges are pooled, or none was named.
             */
            judge: string | null;
            /**
             * Scale
             * @enum {string}
             */
            scale: "separation" | "confidence" | "none";
            /** Signal */
            signal: string | null;
            /**
             * Version
             * @description `null` where versions are pooled, or none was named.
             */
            version: string | null;
            /**
             * Split
             * @description The value of each further split, such as {"metadata.team": "web"}.
             * @default {}
             */
            split: {
                [key: string]: string | null;
            };
            /**
             * N
             * @description Decisions with an outcome.
             */
            n: number;
            /** Hits */
            hits: number;
            /** Pending */
            pending: number;
            /**
             * Unchecked
             * @description Decisions that owe no outcome and have none.
             * @default 0
             */
            unchecked: number;
            /**
             * Abstained
             * @description Answers that abstain, which are neither hits nor misses.
             * @default 0
             */
            abstained: number;
            /** Void */
            void: number;
            /**
             * Excluded
             * @description Decisions left out because the spec was declared after their time.
             */
            excluded: number;
            /**
             * Historical
             * @description Of the n, those that were imported or replayed.
             */
            historical: number;
            /**
             * Outside Options
             * @description Of the misses, those whose right answer was never offered.
             */
            outside_options: number;
            /**
             * Sampled
             * @description Whether only a random part of the decisions owed an outcome. Rates are then weighted, and are not hits / n.
             * @default false
             */
            sampled: boolean;
            /**
             * Effective N
             * @description Where `sampled`: how many unweighted outcomes would make the hit rate as sure as it is.
             */
            effective_n: number | null;
            /** Hit Rate */
            hit_rate: number | null;
            /** Ci Low */
            ci_low: number | null;
            /** Ci High */
            ci_high: number | null;
            /** Mean Confidence */
            mean_confidence: number | null;
            /** Ece */
            ece: number | null;
            /** Brier */
            brier: number | null;
            /**
             * Expected Hit Rate
             * @description What the calibrator expects of the pending and unchecked decisions, from their scores alone.
             */
            expected_hit_rate: number | null;
            /**
             * Expected N
             * @description How many decisions that covers, which leaves out any series with no calibrator yet.
             * @default 0
             */
            expected_n: number;
            /** Bins */
            bins: components["schemas"]["Bin"][];
            verdict: components["schemas"]["TableVerdict"];
            /**
             * Gap
             * @description Mean confidence minus hit rate. Above 0 is overconfident.
             */
            gap: number | null;
            /** Gap Ci Low */
            gap_ci_low: number | null;
            /** Gap Ci High */
            gap_ci_high: number | null;
            /** Ece Ci Low */
            ece_ci_low: number | null;
            /** Ece Ci High */
            ece_ci_high: number | null;
            /**
             * Ece Corrected
             * @description The ECE without the part that sampling noise adds.
             */
            ece_corrected: number | null;
            brier_parts: components["schemas"]["BrierParts"] | null;
            /**
             * Stances
             * @description For free-text answers: how many are direct, hedge or abstain, and how often each kind is right.
             * @default []
             */
            stances: components["schemas"]["StanceRates"][];
            /** Log Loss */
            log_loss: number | null;
            /**
             * Auroc
             * @description The chance that a hit has a higher score than a miss. `null` without one of each.
             */
            auroc: number | null;
            /** Auroc Ci Low */
            auroc_ci_low: number | null;
            /** Auroc Ci High */
            auroc_ci_high: number | null;
            /** Spearman */
            spearman: number | null;
            /**
             * Risk Coverage
             * @description From the highest threshold down. Each point is exact; a long curve lists one for each 1% of coverage.
             * @default []
             */
            risk_coverage: components["schemas"]["CoveragePoint"][];
            shape: components["schemas"]["Shape"] | null;
            confusion: components["schemas"]["Confusion"] | null;
            /** @description Where decisions have a probability for each option. */
            multiclass: components["schemas"]["Multiclass"] | null;
        };
        /**
         * RestartRequest
         * @description Which proofs to start again. They will read only the decisions that come after.
         */
        RestartRequest: {
            /** Category */
            category: string;
            /**
             * Judge
             * @description Without it, every judge of the category.
             * @default null
             */
            judge?: string | null;
            /**
             * Lo
             * @description The lower edge of one bin. Without it, every bin.
             * @default null
             */
            lo?: number | null;
        };
        /** RestartView */
        RestartView: {
            /** Category */
            category: string;
            /** Judge */
            judge: string | null;
            /**
             * Scale
             * @enum {string}
             */
            scale: "separation" | "confidence" | "none";
            /** Signal */
            signal: string | null;
            /** Version */
            version: string | null;
            /**
             * Reason
             * @enum {string}
             */
            reason: "admin" | "lapse";
            /** Spec */
            spec: string | null;
            /**
             * Bin
             * @description The bin's place in that spec, from 0. `null` for every bin.
             */
            bin: number | null;
            /**
             * Lo
             * @description Where only an upper part of that bin lapsed, its lower edge.
             */
            lo: number | null;
            /** Token Name */
            token_name: string | null;
            /**
             * Restarted At
             * Format: date-time
             */
            restarted_at: string;
        };
        /**
         * Rotation
         * @description One pass of a judge over the options in one order.
         */
        Rotation: {
            /**
             * Order
             * @description The options' indexes in the order shown.
             */
            order: number[];
            /**
             * Probabilities
             * @description In the caller's order of options.
             */
            probabilities: number[];
        };
        /**
         * Rules
         * @description The rules in force for a category.
         */
        Rules: {
            /**
             * Spec
             * @default deciles
             */
            spec: string;
            /**
             * Max Error
             * @default 0.05
             */
            max_error: number;
            /** @description What max_error was derived from, if it was. */
            costs: components["schemas"]["Costs"] | null;
            /**
             * @default {
             *       "auto": 0.85,
             *       "review": 0.65,
             *       "review_elevated": 0.45
             *     }
             */
            thresholds: components["schemas"]["Thresholds"];
            /**
             * Min Outcomes
             * @default 50
             */
            min_outcomes: number;
            /**
             * Outcome Due
             * Format: duration
             * @default P14D
             */
            outcome_due: string;
            /**
             * Calibrator
             * @default isotonic
             * @enum {string}
             */
            calibrator: "isotonic" | "platt" | "temperature" | "prior";
            /** Base Rate */
            base_rate: number | null;
            /**
             * Training Rate
             * @default 0.5
             */
            training_rate: number;
            /**
             * Coverage
             * @default 0.9
             */
            coverage: number;
            /**
             * Allow Auto
             * @default true
             */
            allow_auto: boolean;
            /**
             * Pins
             * @default []
             */
            pins: components["schemas"]["Pin"][];
            /**
             * Spot Check
             * @default 0.1
             */
            spot_check: number;
            /**
             * Sample
             * @default 1
             */
            sample: number;
            /**
             * Choices
             * @default {}
             */
            choices: {
                [key: string]: components["schemas"]["ChoiceRules"];
            };
            /** Review Minutes */
            review_minutes: number | null;
            /**
             * Grades
             * @default []
             */
            grades: components["schemas"]["GradeRule"][];
        };
        /**
         * Savings
         * @description The figures of all the categories together. Hours and money cover the categories that have the rules.
         */
        Savings: {
            /** Decisions */
            decisions: number;
            /**
             * Historical
             * @description Imported or replayed. The policy did not route them, so they saved nothing.
             */
            historical: number;
            /**
             * Automated
             * @description Those that really got `auto`, by a proof or a pin.
             */
            automated: number;
            /**
             * Automated But Seen
             * @description Of the automated, those that a person approved, rejected or edited all the same.
             */
            automated_but_seen: number;
            /**
             * Automated But Owed
             * @description Of the automated, those that owe an outcome. If a person has to supply it, that work was not saved.
             */
            automated_but_owed: number;
            /**
             * Saved
             * @description `automated` less `automated_but_seen`.
             */
            saved: number;
            /**
             * Share Saved
             * @description Of the decisions that are not historical.
             */
            share_saved: number | null;
            /**
             * Seen By People
             * @description Those left to people: the next four, and `automated_but_seen`.
             */
            seen_by_people: number;
            /** Spot Checks */
            spot_checks: number;
            /**
             * Reviews
             * @description The others that got `review` or `review_elevated`, and owe an outcome.
             */
            reviews: number;
            /**
             * Unchecked Reviews
             * @description Those that got one of the two and owe no outcome, under `sample`. They still needed a person.
             */
            unchecked_reviews: number;
            /** Refused */
            refused: number;
            /**
             * Known Escapes
             * @description The automated decisions that are known to be wrong.
             */
            known_escapes: number;
            /** @description `null` while there is nothing to estimate from. */
            escapes: components["schemas"]["EstimatedEscapes"] | null;
            /**
             * Expected Hit Rate
             * @description What the calibrators expect of the decisions that have no outcome.
             */
            expected_hit_rate: number | null;
            /**
             * Expected N
             * @description How many decisions that covers.
             */
            expected_n: number;
            /**
             * Hours Saved
             * @description `saved` times `review_minutes`. `null` without that rule.
             */
            hours_saved: number | null;
            /**
             * Hours Spent
             * @description `seen_by_people` times `review_minutes`.
             */
            hours_spent: number | null;
            /** @description `null` without the rule `costs`, or without `escapes`. */
            money: components["schemas"]["Money"] | null;
            /**
             * Since
             * @description When the figures begin. `null` if they begin with the first decision.
             */
            since: string | null;
            /**
             * Complete
             * @description False if no `since` was asked for and the ledger is large, so that only the latest decisions were counted.
             */
            complete: boolean;
            /** Weeks */
            weeks: components["schemas"]["WeekSavings"][];
            /** Categories */
            categories: components["schemas"]["CategorySavings"][];
            /**
             * Without Review Minutes
             * @description The categories that the hours leave out.
             */
            without_review_minutes: string[];
            /**
             * Without Costs
             * @description The categories that the money leaves out.
             */
            without_costs: string[];
        };
        SavingsQuery: {
            /**
             * Category
             * @description Only this category.
             */
            category?: string | null;
            /**
             * Judge
             * @description Only this judge.
             */
            judge?: string | null;
            /**
             * Since
             * @description Only decisions made at or after this time.
             */
            since?: (string | Date) | null;
            /**
             * Until
             * @description Only decisions made before this time.
             */
            until?: (string | Date) | null;
        };
        /** SeriesBacktest */
        SeriesBacktest: {
            /** Category */
            category: string;
            /** Judge */
            judge: string | null;
            /**
             * Scale
             * @enum {string}
             */
            scale: "separation" | "confidence" | "none";
            /** Signal */
            signal: string | null;
            /** Version */
            version: string | null;
            /**
             * Decisions
             * @default 0
             */
            decisions: number;
            /**
             * Historical
             * @description Of those, the ones that were imported or replayed. They are shuffled and treated as live.
             * @default 0
             */
            historical: number;
            /**
             * Excluded
             * @description Of the decisions, those from before the spec was declared, which no proof counts.
             * @default 0
             */
            excluded: number;
            /**
             * Automated
             * @default 0
             */
            automated: number;
            /**
             * Spot Checks
             * @description Those that would have got `review` in place of `auto`.
             * @default 0
             */
            spot_checks: number;
            /**
             * Errors
             * @description Of the automated, those that were wrong or edited.
             * @default 0
             */
            errors: number;
            /**
             * Unknown
             * @description Of the automated, those that are pending, unchecked or void.
             * @default 0
             */
            unknown: number;
            /** Share Automated */
            share_automated: number | null;
            /**
             * Error Rate
             * @description Of the automated, estimated from the decisions that owed an outcome, each weighted by one over its chance.
             */
            error_rate: number | null;
            /**
             * Really Automated
             * @description How many of the decisions did get `auto`.
             * @default 0
             */
            really_automated: number;
            once_applied: components["schemas"]["OnceApplied"];
        };
        /** SeriesConduct */
        SeriesConduct: {
            /** Category */
            category: string;
            /** Judge */
            judge: string | null;
            /**
             * Scale
             * @enum {string}
             */
            scale: "separation" | "confidence" | "none";
            /** Signal */
            signal: string | null;
            /** Version */
            version: string | null;
            /** Applied Right */
            applied_right: number;
            /** Applied Wrong */
            applied_wrong: number;
            /** Rejected Rightly */
            rejected_rightly: number;
            /** Rejected Wrongly */
            rejected_wrongly: number;
            /**
             * Unsettled
             * @description An action was reported, and the outcome is pending or void.
             */
            unsettled: number;
            /**
             * Applied Without Auto
             * @description Reported as `auto_applied`, though the policy had not said `auto`.
             */
            applied_without_auto: number;
            escape: components["schemas"]["Escape"];
        };
        /** SeriesPolicy */
        SeriesPolicy: {
            /** Category */
            category: string;
            /** Judge */
            judge: string | null;
            /**
             * Scale
             * @enum {string}
             */
            scale: "separation" | "confidence" | "none";
            /** Signal */
            signal: string | null;
            /** Version */
            version: string | null;
            /** Spec */
            spec: string;
            /** Max Error */
            max_error: number;
            /** Outcomes */
            outcomes: number;
            /** @description `null` below min_outcomes. */
            calibrator: components["schemas"]["Fit"] | null;
            /** Bins */
            bins: components["schemas"]["BinPolicy"][];
            /**
             * Bands
             * @description The further proofs, of those that have read a decision. A decision needs only one proof that covers it.
             */
            bands: components["schemas"]["BandPolicy"][];
            /**
             * Guarded
             * @description False while most of the latest choices were new, so that a choice needs no record of its own.
             */
            guarded: boolean;
            /**
             * Choices Held Back
             * @description How many choices are kept from `auto` by their own misses.
             */
            choices_held_back: number;
            /**
             * Hint
             * @description A suggestion for the rule `spot_check`.
             */
            hint: string | null;
            /**
             * Alternatives
             * @description Where a bin will never earn `auto`: the present `max_error`, and the looser ones that would automate more.
             * @default []
             */
            alternatives: components["schemas"]["Alternative"][];
        };
        /** ShadowUse */
        ShadowUse: {
            /**
             * Calls
             * @description Requests to a model. The learned judge makes none.
             */
            calls: number;
            /**
             * Tokens
             * @description Input and output together, as far as the providers reported them.
             */
            tokens: number;
            /**
             * Reference
             * @description As hitrate.toml refers to it.
             */
            reference: string;
            /**
             * Name
             * @description What its rows are filed under, before the fingerprint.
             */
            name: string;
            /**
             * Judges
             * @description The full names of those rows, by which its tables and proofs are found.
             */
            judges: string[];
            /** Asked */
            asked: number;
            /** Failed */
            failed: number;
            /**
             * Need Best
             * @description Its answers that owe an outcome and have none, since they differ from one that got only `correct`.
             */
            need_best: number;
            /**
             * Agreed
             * @description The questions on which it made the same choice as the answer that the caller got.
             */
            agreed: number;
            /**
             * Waiting
             * @description The questions that it has yet to answer, whatever their time.
             */
            waiting: number;
        };
        /**
         * Shape
         * @description The scores of all the table's decisions, with an outcome or not.
         */
        Shape: {
            /** N */
            n: number;
            /** Min */
            min: number;
            /** P05 */
            p05: number;
            /** Median */
            median: number;
            /** P95 */
            p95: number;
            /** Max */
            max: number;
            /** Distinct */
            distinct: number;
            /** Commonest */
            commonest: components["schemas"]["CommonScore"][];
            /**
             * Commonest Share
             * @description The share of scores on the three commonest values.
             */
            commonest_share: number;
            /**
             * Histogram
             * @description Counts in equal ranges from 0 to 1, closed on the left.
             */
            histogram: number[];
            /** Warnings */
            warnings: components["schemas"]["ShapeWarning"][];
        };
        /** ShapeWarning */
        ShapeWarning: {
            /**
             * Kind
             * @enum {string}
             */
            kind: "high" | "narrow" | "collapsed";
            /** Text */
            text: string;
        };
        /**
         * SimilarDecision
         * @description An earlier decision that the learned judge found to be like this one.
         */
        SimilarDecision: {
            /** Job Id */
            job_id: string;
            /**
             * Similarity
             * @description The cosine of the two tasks' vectors, which is 1 for the same text.
             */
            similarity: number;
        };
        /**
         * SpecRequest
         * @description A bin spec to declare. It can never be changed.
         */
        SpecRequest: {
            /** Name */
            name: string;
            /**
             * Edges
             * @description Rising from 0 to 1.
             */
            edges: number[];
            /**
             * Closed
             * @description Which end of a bin belongs to it. The outer bins always include 0 and 1.
             * @default left
             * @enum {string}
             */
            closed?: "left" | "right";
        };
        /** SpecView */
        SpecView: {
            /** Name */
            name: string;
            /** Edges */
            edges: number[];
            /**
             * Closed
             * @enum {string}
             */
            closed: "left" | "right";
            /**
             * Declared At
             * @description `null` for deciles, which every project starts with.
             */
            declared_at: string | null;
        };
        /** Specs */
        Specs: {
            /** Specs */
            specs: components["schemas"]["SpecView"][];
        };
        /** StanceRates */
        StanceRates: {
            /**
             * Stance
             * @enum {string}
             */
            stance: "direct" | "hedged" | "abstained" | "unknown";
            /** Answers */
            answers: number;
            /**
             * Share
             * @description Of the table's free-text answers.
             */
            share: number;
            /**
             * N
             * @description Those with an outcome. For abstentions, those that were reported as right or wrong.
             */
            n: number;
            /** Hits */
            hits: number;
            /** Hit Rate */
            hit_rate: number | null;
            /** Ci Low */
            ci_low: number | null;
            /** Ci High */
            ci_high: number | null;
        };
        /** Table */
        Table: {
            /**
             * Category
             * @description `null` where categories are pooled.
             */
            category: string | null;
            /**
             * Judge
             * @description `null` where judges are pooled, or none was named.
             */
            judge: string | null;
            /**
             * Scale
             * @enum {string}
             */
            scale: "separation" | "confidence" | "none";
            /** Signal */
            signal: string | null;
            /**
             * Version
             * @description `null` where versions are pooled, or none was named.
             */
            version: string | null;
            /**
             * Split
             * @description The value of each further split, such as {"metadata.team": "web"}.
             * @default {}
             */
            split: {
                [key: string]: string | null;
            };
            /**
             * N
             * @description Decisions with an outcome.
             */
            n: number;
            /** Hits */
            hits: number;
            /** Pending */
            pending: number;
            /**
             * Unchecked
             * @description Decisions that owe no outcome and have none.
             * @default 0
             */
            unchecked: number;
            /**
             * Abstained
             * @description Answers that abstain, which are neither hits nor misses.
             * @default 0
             */
            abstained: number;
            /** Void */
            void: number;
            /**
             * Excluded
             * @description Decisions left out because the spec was declared after their time.
             */
            excluded: number;
            /**
             * Historical
             * @description Of the n, those that were imported or replayed.
             */
            historical: number;
            /**
             * Outside Options
             * @description Of the misses, those whose right answer was never offered.
             */
            outside_options: number;
            /**
             * Sampled
             * @description Whether only a random part of the decisions owed an outcome. Rates are then weighted, and are not hits / n.
             * @default false
             */
            sampled: boolean;
            /**
             * Effective N
             * @description Where `sampled`: how many unweighted outcomes would make the hit rate as sure as it is.
             */
            effective_n: number | null;
            /** Hit Rate */
            hit_rate: number | null;
            /** Ci Low */
            ci_low: number | null;
            /** Ci High */
            ci_high: number | null;
            /** Mean Confidence */
            mean_confidence: number | null;
            /** Ece */
            ece: number | null;
            /** Brier */
            brier: number | null;
            /**
             * Expected Hit Rate
             * @description What the calibrator expects of the pending and unchecked decisions, from their scores alone.
             */
            expected_hit_rate: number | null;
            /**
             * Expected N
             * @description How many decisions that covers, which leaves out any series with no calibrator yet.
             * @default 0
             */
            expected_n: number;
            /** Bins */
            bins: components["schemas"]["Bin"][];
        };
        /** TableVerdict */
        TableVerdict: {
            /**
             * Kind
             * @description `uneven`: the bins err in ways that the average hides. `no_claim`: there is no confidence to check.
             * @enum {string}
             */
            kind: "calibrated" | "overconfident" | "underconfident" | "uneven" | "too_few" | "no_claim";
            /** Text */
            text: string;
            /**
             * Outcomes Needed
             * @description For `too_few`: about how many more outcomes it would take to say, if the rates so far hold.
             */
            outcomes_needed: number | null;
        };
        /**
         * ThresholdChanges
         * @description Cuts to set. One that is left out stays as it is, and `null` goes back to the inherited value.
         */
        ThresholdChanges: {
            /**
             * Auto
             * @description Above this, a decision is a candidate for `auto`.
             * @default null
             */
            auto?: number | null;
            /**
             * Review
             * @description From this up, `review`.
             * @default null
             */
            review?: number | null;
            /**
             * Review Elevated
             * @description From this up, `review_elevated`.
             * @default null
             */
            review_elevated?: number | null;
        };
        /**
         * Thresholds
         * @description Cuts in `calibrated`. Below the lowest, the action is `refuse`.
         */
        Thresholds: {
            /**
             * Auto
             * @description Above this, a decision is a candidate for `auto`.
             * @default 0.85
             */
            auto?: number;
            /**
             * Review
             * @description From this up, `review`.
             * @default 0.65
             */
            review?: number;
            /**
             * Review Elevated
             * @description From this up, `review_elevated`.
             * @default 0.45
             */
            review_elevated?: number;
        };
        /**
         * Token
         * @description A token without its secret, which is never stored.
         */
        Token: {
            /** Id */
            id: number;
            /** Project */
            project: string;
            /** Name */
            name: string;
            /** Scopes */
            scopes: ("decide" | "outcomes" | "review" | "figures" | "read" | "admin")[];
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Expires At */
            expires_at: string | null;
            /** Revoked At */
            revoked_at: string | null;
        };
        /** TokenRequest */
        TokenRequest: {
            /**
             * Name
             * @description Rows and the audit log keep it. It may be reused, to rotate a token.
             */
            name: string;
            /** Scopes */
            scopes: ("decide" | "outcomes" | "review" | "figures" | "read" | "admin")[];
            /**
             * Expires At
             * @description From this time the token is refused. Without it, the token lasts until it is revoked.
             * @default null
             */
            expires_at?: (string | Date) | null;
        };
        /** Tokens */
        Tokens: {
            /** Tokens */
            tokens: components["schemas"]["Token"][];
        };
        /** Usage */
        Usage: {
            /**
             * Calls
             * @description Requests to a model. The learned judge makes none.
             */
            calls: number;
            /**
             * Tokens
             * @description Input and output together, as far as the providers reported them.
             */
            tokens: number;
        };
        /**
         * Webhook
         * @description Where a project's alerts are posted, without the URL.
         */
        Webhook: {
            /** Project */
            project: string;
            /**
             * Source
             * @description `server` is HITRATE_ALERT_URL, which the default project uses until it has a webhook of its own.
             * @enum {string}
             */
            source: "project" | "server" | "none";
            /** Set By */
            set_by: string | null;
            /** Set At */
            set_at: string | null;
        };
        /** WebhookRequest */
        WebhookRequest: {
            /**
             * Url
             * @description An https:// URL on a public address. It is a secret, and is never given back.
             */
            url: string;
        };
        /** WeekSavings */
        WeekSavings: {
            /** Decisions */
            decisions: number;
            /**
             * Historical
             * @description Imported or replayed. The policy did not route them, so they saved nothing.
             */
            historical: number;
            /**
             * Automated
             * @description Those that really got `auto`, by a proof or a pin.
             */
            automated: number;
            /**
             * Automated But Seen
             * @description Of the automated, those that a person approved, rejected or edited all the same.
             */
            automated_but_seen: number;
            /**
             * Automated But Owed
             * @description Of the automated, those that owe an outcome. If a person has to supply it, that work was not saved.
             */
            automated_but_owed: number;
            /**
             * Saved
             * @description `automated` less `automated_but_seen`.
             */
            saved: number;
            /**
             * Share Saved
             * @description Of the decisions that are not historical.
             */
            share_saved: number | null;
            /**
             * Seen By People
             * @description Those left to people: the next four, and `automated_but_seen`.
             */
            seen_by_people: number;
            /** Spot Checks */
            spot_checks: number;
            /**
             * Reviews
             * @description The others that got `review` or `review_elevated`, and owe an outcome.
             */
            reviews: number;
            /**
             * Unchecked Reviews
             * @description Those that got one of the two and owe no outcome, under `sample`. They still needed a person.
             */
            unchecked_reviews: number;
            /** Refused */
            refused: number;
            /**
             * Known Escapes
             * @description The automated decisions that are known to be wrong.
             */
            known_escapes: number;
            /** @description `null` while there is nothing to estimate from. */
            escapes: components["schemas"]["EstimatedEscapes"] | null;
            /**
             * Expected Hit Rate
             * @description What the calibrators expect of the decisions that have no outcome.
             */
            expected_hit_rate: number | null;
            /**
             * Expected N
             * @description How many decisions that covers.
             */
            expected_n: number;
            /**
             * Hours Saved
             * @description `saved` times `review_minutes`. `null` without that rule.
             */
            hours_saved: number | null;
            /**
             * Hours Spent
             * @description `seen_by_people` times `review_minutes`.
             */
            hours_spent: number | null;
            /** @description `null` without the rule `costs`, or without `escapes`. */
            money: components["schemas"]["Money"] | null;
            /**
             * Week
             * Format: date
             * @description Its Monday, in UTC.
             */
            week: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type ActionRequest = components['schemas']['ActionRequest'];
export type ActionsQuery = components['schemas']['ActionsQuery'];
export type Alert = components['schemas']['Alert'];
export type Alerts = components['schemas']['Alerts'];
export type AlertsQuery = components['schemas']['AlertsQuery'];
export type Alternative = components['schemas']['Alternative'];
export type Answer = components['schemas']['Answer'];
export type AnswerRequest = components['schemas']['AnswerRequest'];
export type AuditEntry = components['schemas']['AuditEntry'];
export type AuditLog = components['schemas']['AuditLog'];
export type AuditQuery = components['schemas']['AuditQuery'];
export type BandPolicy = components['schemas']['BandPolicy'];
export type Bin = components['schemas']['Bin'];
export type BinPolicy = components['schemas']['BinPolicy'];
export type BinTable = components['schemas']['BinTable'];
export type BinsQuery = components['schemas']['BinsQuery'];
export type BrierParts = components['schemas']['BrierParts'];
export type CalibratorView = components['schemas']['CalibratorView'];
export type Calibrators = components['schemas']['Calibrators'];
export type Cascade = components['schemas']['Cascade'];
export type Cascades = components['schemas']['Cascades'];
export type CascadesQuery = components['schemas']['CascadesQuery'];
export type CategoryJudges = components['schemas']['CategoryJudges'];
export type CategorySavings = components['schemas']['CategorySavings'];
export type Check = components['schemas']['Check'];
export type CheckQuery = components['schemas']['CheckQuery'];
export type ChoiceRules = components['schemas']['ChoiceRules'];
export type ClassBin = components['schemas']['ClassBin'];
export type ClassCurve = components['schemas']['ClassCurve'];
export type CommonScore = components['schemas']['CommonScore'];
export type ConductReport = components['schemas']['ConductReport'];
export type ConformalSet = components['schemas']['ConformalSet'];
export type Confusion = components['schemas']['Confusion'];
export type Costs = components['schemas']['Costs'];
export type CoveragePoint = components['schemas']['CoveragePoint'];
export type CsvReceipts = components['schemas']['CsvReceipts'];
export type Curve = components['schemas']['Curve'];
export type DecideRequest = components['schemas']['DecideRequest'];
export type DecisionPage = components['schemas']['DecisionPage'];
export type DecisionView = components['schemas']['DecisionView'];
export type DecisionsJobIdQuery = components['schemas']['DecisionsJobIdQuery'];
export type DecisionsQuery = components['schemas']['DecisionsQuery'];
export type DrawRequest = components['schemas']['DrawRequest'];
export type Drawn = components['schemas']['Drawn'];
export type DryRun = components['schemas']['DryRun'];
export type Erasure = components['schemas']['Erasure'];
export type ErasureRequest = components['schemas']['ErasureRequest'];
export type ErrorBody = components['schemas']['ErrorBody'];
export type Escape = components['schemas']['Escape'];
export type EstimatedEscapes = components['schemas']['EstimatedEscapes'];
export type Evidence = components['schemas']['Evidence'];
export type Finding = components['schemas']['Finding'];
export type Fit = components['schemas']['Fit'];
export type Forecast = components['schemas']['Forecast'];
export type GradeEntry = components['schemas']['GradeEntry'];
export type GradeRequest = components['schemas']['GradeRequest'];
export type GradeRule = components['schemas']['GradeRule'];
export type GraderDisagreement = components['schemas']['GraderDisagreement'];
export type GraderRecord = components['schemas']['GraderRecord'];
export type GradesHeldQuery = components['schemas']['GradesHeldQuery'];
export type Health = components['schemas']['Health'];
export type HeldGrade = components['schemas']['HeldGrade'];
export type HeldGrades = components['schemas']['HeldGrades'];
export type HeldOutcome = components['schemas']['HeldOutcome'];
export type HeldPage = components['schemas']['HeldPage'];
export type IssuedToken = components['schemas']['IssuedToken'];
export type Judging = components['schemas']['Judging'];
export type LabelScore = components['schemas']['LabelScore'];
export type Member = components['schemas']['Member'];
export type MemberUse = components['schemas']['MemberUse'];
export type Money = components['schemas']['Money'];
export type Multiclass = components['schemas']['Multiclass'];
export type OnceApplied = components['schemas']['OnceApplied'];
export type Option = components['schemas']['Option'];
export type OutcomeEntry = components['schemas']['OutcomeEntry'];
export type OutcomeRequest = components['schemas']['OutcomeRequest'];
export type OutcomesHeldQuery = components['schemas']['OutcomesHeldQuery'];
export type PeriodDisagreement = components['schemas']['PeriodDisagreement'];
export type Pin = components['schemas']['Pin'];
export type PolicyCalibratorsQuery = components['schemas']['PolicyCalibratorsQuery'];
export type PolicyQuery = components['schemas']['PolicyQuery'];
export type PolicyRequest = components['schemas']['PolicyRequest'];
export type PolicyVersion = components['schemas']['PolicyVersion'];
export type PolicyView = components['schemas']['PolicyView'];
export type PostGradesQuery = components['schemas']['PostGradesQuery'];
export type PostOutcomesQuery = components['schemas']['PostOutcomesQuery'];
export type Problem = components['schemas']['Problem'];
export type PutPolicyQuery = components['schemas']['PutPolicyQuery'];
export type Quality = components['schemas']['Quality'];
export type Queue = components['schemas']['Queue'];
export type QueueItem = components['schemas']['QueueItem'];
export type QueueQuery = components['schemas']['QueueQuery'];
export type Receipt = components['schemas']['Receipt'];
export type Receipts = components['schemas']['Receipts'];
export type RecordRequest = components['schemas']['RecordRequest'];
export type RegradeRequest = components['schemas']['RegradeRequest'];
export type RegradeView = components['schemas']['RegradeView'];
export type Regrades = components['schemas']['Regrades'];
export type RegradesQuery = components['schemas']['RegradesQuery'];
export type Report = components['schemas']['Report'];
export type ReportQuery = components['schemas']['ReportQuery'];
export type ReportTable = components['schemas']['ReportTable'];
export type RestartRequest = components['schemas']['RestartRequest'];
export type RestartView = components['schemas']['RestartView'];
export type Rotation = components['schemas']['Rotation'];
export type Rules = components['schemas']['Rules'];
export type Savings = components['schemas']['Savings'];
export type SavingsQuery = components['schemas']['SavingsQuery'];
export type SeriesBacktest = components['schemas']['SeriesBacktest'];
export type SeriesConduct = components['schemas']['SeriesConduct'];
export type SeriesPolicy = components['schemas']['SeriesPolicy'];
export type ShadowUse = components['schemas']['ShadowUse'];
export type Shape = components['schemas']['Shape'];
export type ShapeWarning = components['schemas']['ShapeWarning'];
export type SimilarDecision = components['schemas']['SimilarDecision'];
export type SpecRequest = components['schemas']['SpecRequest'];
export type SpecView = components['schemas']['SpecView'];
export type Specs = components['schemas']['Specs'];
export type StanceRates = components['schemas']['StanceRates'];
export type Table = components['schemas']['Table'];
export type TableVerdict = components['schemas']['TableVerdict'];
export type ThresholdChanges = components['schemas']['ThresholdChanges'];
export type Thresholds = components['schemas']['Thresholds'];
export type Token = components['schemas']['Token'];
export type TokenRequest = components['schemas']['TokenRequest'];
export type Tokens = components['schemas']['Tokens'];
export type Usage = components['schemas']['Usage'];
export type Webhook = components['schemas']['Webhook'];
export type WebhookRequest = components['schemas']['WebhookRequest'];
export type WeekSavings = components['schemas']['WeekSavings'];
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
