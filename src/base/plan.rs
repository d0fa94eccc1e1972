//! The names of the plans, and a set of them that says which may be used. `search/plan/policy.rs` says when each is tried.

macro_rules! plans {
    ($($plan:ident $name:literal,)*) => {
        /// A way to answer a search or a loop with less work than its words ask for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Plan {
            $($plan,)*
        }

        impl Plan {
            pub const ALL: &[Self] = &[$(Self::$plan,)*];

            /// The name that `explain` and `--stats` show. Scripts rely on it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$plan => $name,)*
                }
            }
        }
    };
}

plans! {
    OpenCells "open cells",
    LinkedRegions "linked regions",
    GrowingFlood "growing flood",
    FloodOverLayer "growing flood over a layer",
    MeetingTree "meeting tree",
    Dominance "dominance",
    TableSearch "table search",
    SimplePaths "simple paths",
    Tour "tour",
    Landmarks "landmarks",
    DeleteRelaxation "delete relaxation",
    ResourceDominance "resource dominance",
    Symmetry "symmetry reduction",
    WalkingBound "walking bound",
    InformedSearch "informed search",
    GreedySearch "greedy search",
    ConnectedComponents "connected components",
    StrongComponents "strong components",
    BackwardSearch "backward search",
    BottleneckSearch "bottleneck search",
    Bisection "bisection",
    Differences "what-if by differences",
    UnreadPlaces "what-if on unread places",
    RunningFold "running fold",
    DistanceTransform "distance transform",
    OnDemand "search on demand",
    KeptResults "kept results",
    Frontier "frontier",
    NewMembers "new members",
    KeptOrbits "kept orbits",
    ClockRemoval "clock removal",
    SweptRays "swept rays",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PlanSet(u32);

impl PlanSet {
    pub const ALL: Self = Self(u32::MAX);
    pub const NONE: Self = Self(0);

    #[inline]
    pub fn has(self, plan: Plan) -> bool {
        self.0 >> plan as u32 & 1 == 1
    }

    pub fn without(self, plan: Plan) -> Self {
        Self(self.0 & !(1 << plan as u32))
    }
}

impl Default for PlanSet {
    fn default() -> Self {
        Self::ALL
    }
}
