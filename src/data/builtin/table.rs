//! Every built-in name. The checker, the evaluator and the language reference all read this table.

use super::Param::{
    Any, Bools, Cells, Countable, Directions, Int, Ints, Items, MoreInts, MoreNumbers, Number, Numbers, Ordered, Text,
    Valued,
};
use super::{Builtin, Code, Context, Fold, Needs, Param};
use super::{arrangements, blocks, collections, drawing, extremes, geometry, json, keyed, numbers, running, turning};
use crate::base::stop::Result;
use crate::data::board::Direction;
use crate::data::value::{Carries, Layer, PlaceKind, Places, Type, Value};

type Typing = fn(&[Type]) -> Type;
type Forms = &'static [&'static [Param]];
/// With how it is written, starting with its name, and what it does.
type Entry = (Id, &'static str, &'static str);

/// In the order of [`BUILTINS`] and then [`UNNAMED`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum Id {
    Cells, Border, Outside, TopLeft, BottomRight, Rows, Cols, Levels, Case, Symbol, Cell,
    Edge, North, South, East, West, Northeast, Northwest, Southeast, Southwest, Up, Down, Stay, Offset, Left, Right,
    Orthogonal, Diagonal, King, Knight, Around, Ray, Boundary, Bounds, Manhattan, Draw, Count, Sum, Product,
    Min, Max, Any, All, First, Last, Only, Sort, Reverse, Take, Values, Zip, Transpose, Tally,
    Combinations, Abs, Sign, Pow, Sqrt, Int, Gcd, Lcm, Join, Split, Initial, Upper, Lower,
    Past, Angle, Mirror, Flip, Turns, Symmetries, Blocks, Stitch, Matrix, Length, Known, Index, Enumerate, Group,
    Permutations, Choices, Xor, Digits, Code, Char, Json,
    RayTables, RayTable, MemberTable, ValueTable, TotalInBox, AreaOfBox, DistanceTransform, Widened, UnionOfRays,
    ExtremeTables, ExtremeInBox, ClearCorners,
    LeastByKey, GreatestByKey, SortedByKey, TurnedShape, TurnedPlaces, BlocksOfLayer, SumOfDirections, ProductModulo,
}

const fn entry((id, signature, doc): Entry, forms: Forms, result: Typing, code: Code) -> Builtin {
    let mut length = 0;
    while !matches!(signature.as_bytes()[length], b'(' | b':') {
        length += 1;
    }
    Builtin { id, name: signature.split_at(length).0, signature, doc, forms, result, needs: Needs::Nothing, code }
}

const fn constant(about: Entry, result: Typing, code: fn(&Context) -> Value) -> Builtin {
    entry(about, &[], result, Code::Constant(code))
}

const fn function(
    about: Entry,
    forms: Forms,
    result: Typing,
    code: fn(&mut Context, &[Value]) -> Result<Value>,
) -> Builtin {
    entry(about, forms, result, Code::Function(code))
}

const fn fold(about: Entry, forms: Forms, result: Typing, fold: Fold) -> Builtin {
    entry(about, forms, result, Code::Fold(fold))
}

const fn expanded(about: Entry, forms: Forms) -> Builtin {
    entry(about, forms, |_| Type::Error, Code::Expanded)
}

impl Builtin {
    const fn needing(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }
}

const INT: Typing = |_| Type::Int;
const BOOL: Typing = |_| Type::Bool;
const TEXT: Typing = |_| Type::Text;
const CELL: Typing = |_| Type::Cell;
const CELLS: Typing = |_| Type::CELLS;
const DIRECTION: Typing = |_| Type::Direction;
const DIRECTIONS: Typing = |_| Type::set_of(Type::Direction);
const ITEM: Typing = |arguments| arguments[0].item().unwrap_or(Type::Error);
const ITEMS: Typing = |arguments| Type::list_of(ITEM(arguments));
const EXTREME: Typing = |arguments| match arguments {
    [collection] => collection.carried().unwrap_or_else(|| ITEM(arguments)),
    _ => NUMBER(arguments),
};
const NUMBER: Typing = |arguments| {
    let is_real = |ty: &Type| *ty == Type::Real || ty.item() == Some(Type::Real);
    if arguments.iter().any(is_real) { Type::Real } else { Type::Int }
};
const TEXTS: Typing = |_| Type::list_of(Type::Text);

pub(crate) static BUILTINS: &[Builtin] = &[
    constant((Id::Cells, "cells: layer", "every cell of the grid, without the outside"), CELLS, |context| {
        context.grid.cells.clone().into()
    })
    .needing(Needs::Grid),
    constant((Id::Border, "border: layer", "the outermost cells of the grid"), CELLS, |context| {
        Layer::of_cells(Places::from_iter(context.grid.board.border())).into()
    })
    .needing(Needs::Grid),
    constant(
        (Id::Outside, "outside: layer", "the cells that `board outside` puts around the grid"),
        CELLS,
        |context| context.grid.outside.clone().into(),
    )
    .needing(Needs::Outside),
    constant((Id::TopLeft, "top_left: cell", "the first cell of the grid"), CELL, |context| {
        geometry::corner(context, |_| 0)
    })
    .needing(Needs::Grid),
    constant((Id::BottomRight, "bottom_right: cell", "the last cell of the grid"), CELL, |context| {
        geometry::corner(context, |side| side - 1)
    })
    .needing(Needs::Grid),
    constant((Id::Rows, "rows: int", "the height of the grid"), INT, |context| geometry::side(context, 1))
        .needing(Needs::Grid),
    constant((Id::Cols, "cols: int", "the width of the grid"), INT, |context| geometry::side(context, 2))
        .needing(Needs::Grid),
    constant((Id::Levels, "levels: int", "the number of levels, or 1"), INT, |context| geometry::side(context, 0))
        .needing(Needs::Grid),
    constant((Id::Case, "case: int", "the number of this case, from 1"), INT, |context| context.case.into())
        .needing(Needs::Case),
    function(
        (Id::Symbol, "symbol(cell): text", "the cell's character or number as text, or `none` if it has neither"),
        &[&[Param::Cell]],
        TEXT,
        geometry::symbol,
    )
    .needing(Needs::Grid),
    function(
        (Id::Cell, "cell(row, col), cell(level, row, col): cell", "that cell, or `none` if it is off the board"),
        &[&[Int, Int], &[Int, Int, Int]],
        CELL,
        geometry::cell,
    )
    .needing(Needs::Grid),
    function(
        (Id::Edge, "edge(cell, direction): edge", "that side of the cell, or `none` if the direction is not a side"),
        &[&[Param::Cell, Param::Direction]],
        |_| Type::Edge,
        geometry::edge,
    ),
    constant((Id::North, "north: direction", "one row less"), DIRECTION, |_| Direction::NORTH.into())
        .needing(Needs::Squares),
    constant((Id::South, "south: direction", "one row more"), DIRECTION, |_| Direction::SOUTH.into())
        .needing(Needs::Squares),
    constant((Id::East, "east: direction", "one column more"), DIRECTION, |_| Direction::EAST.into()),
    constant((Id::West, "west: direction", "one column less"), DIRECTION, |_| Direction::WEST.into()),
    constant((Id::Northeast, "northeast: direction", "one step up and to the right"), DIRECTION, |context| {
        geometry::slanted(context, -1, 1)
    }),
    constant((Id::Northwest, "northwest: direction", "one step up and to the left"), DIRECTION, |context| {
        geometry::slanted(context, -1, -1)
    }),
    constant((Id::Southeast, "southeast: direction", "one step down and to the right"), DIRECTION, |context| {
        geometry::slanted(context, 1, 1)
    }),
    constant((Id::Southwest, "southwest: direction", "one step down and to the left"), DIRECTION, |context| {
        geometry::slanted(context, 1, -1)
    }),
    constant((Id::Up, "up: direction", "one level less"), DIRECTION, |_| Direction::UP.into()),
    constant((Id::Down, "down: direction", "one level more"), DIRECTION, |_| Direction::DOWN.into()),
    constant((Id::Stay, "stay: direction", "no movement"), DIRECTION, |_| Direction::STAY.into()),
    function(
        (Id::Offset, "offset(rows, cols), offset(levels, rows, cols): direction", "the direction with these parts"),
        &[&[Int, Int], &[Int, Int, Int]],
        DIRECTION,
        geometry::offset,
    ),
    function(
        (
            Id::Left,
            "left(x), left(layer, blocks): as given",
            "a direction, a shape, a cell, a layer or rows after a quarter turn anticlockwise, or on hexagons a sixth",
        ),
        &[&[Param::Direction], &[Any, Any]],
        DIRECTION,
        geometry::left,
    ),
    function(
        (Id::Right, "right(x), right(layer, blocks): as given", "the same as `left`, but clockwise"),
        &[&[Param::Direction], &[Any, Any]],
        DIRECTION,
        geometry::right,
    ),
    constant(
        (
            Id::Orthogonal,
            "orthogonal: set of directions",
            "the directions of a cell's sides: four, or six with levels or hexagons",
        ),
        DIRECTIONS,
        geometry::orthogonal,
    ),
    constant((Id::Diagonal, "diagonal: set of directions", "the four diagonal directions"), DIRECTIONS, |_| {
        geometry::leaps(&[2])
    })
    .needing(Needs::Squares),
    constant((Id::King, "king: set of directions", "the eight moves of a chess king"), DIRECTIONS, |_| {
        geometry::leaps(&[1, 2])
    })
    .needing(Needs::Squares),
    constant((Id::Knight, "knight: set of directions", "the eight moves of a chess knight"), DIRECTIONS, |_| {
        geometry::leaps(&[5])
    })
    .needing(Needs::Squares),
    function(
        (Id::Around, "around(cells, directions): layer", "the cells one of these steps away from one of these cells"),
        &[&[Cells, Directions]],
        CELLS,
        geometry::around,
    ),
    function(
        (
            Id::Ray,
            "ray(cell, direction), ray(cell, direction, obstacles): list of cells",
            "the cells after it, up to the board's end, an obstacle or the start, which are left out",
        ),
        &[&[Param::Cell, Param::Direction], &[Param::Cell, Param::Direction, Cells]],
        |_| Type::list_of(Type::Cell),
        geometry::ray,
    ),
    function(
        (Id::Boundary, "boundary(cells): layer of edges", "the edges that have the layer on one side only"),
        &[&[Cells]],
        |_| Type::EDGES,
        geometry::boundary,
    ),
    function(
        (
            Id::Bounds,
            "bounds(cells): layer",
            "the least rectangle that has these cells; `bounds({a, b})` has these corners",
        ),
        &[&[Cells]],
        CELLS,
        geometry::bounds,
    ),
    function(
        (
            Id::Manhattan,
            "manhattan(cell, cell), manhattan(direction): int",
            "the distance in steps across sides, without wrapping",
        ),
        &[&[Param::Direction], &[Param::Cell, Param::Cell]],
        INT,
        geometry::manhattan,
    ),
    function(
        (
            Id::Draw,
            "draw(), draw(cells, mark, …): list of texts",
            "the rows of the grid, with each layer drawn in its mark over those before it",
        ),
        &[&[], &[Param::Marks]],
        TEXTS,
        drawing::draw,
    )
    .needing(Needs::Grid),
    fold((Id::Count, "count(xs): int", "the number of items"), &[&[Countable]], INT, Fold::Count),
    fold(
        (Id::Sum, "sum(xs): item", "the sum of the numbers or the directions, or of a layer's values"),
        &[&[Numbers]],
        NUMBER,
        Fold::Sum,
    ),
    fold(
        (
            Id::Product,
            "product(xs), product(xs, modulus): number",
            "the product of the numbers, or of a layer's values; with a modulus its remainder, which cannot overflow",
        ),
        &[&[Numbers], &[Ints, Int]],
        NUMBER,
        Fold::Product,
    ),
    fold(
        (Id::Min, "min(xs), min(a, b, …): item", "the least item, or value of a layer; `none` of nothing"),
        &[&[Ordered], &[Number, MoreNumbers]],
        EXTREME,
        Fold::Min,
    ),
    fold(
        (Id::Max, "max(xs), max(a, b, …): item", "the greatest item, or value of a layer; `none` of nothing"),
        &[&[Ordered], &[Number, MoreNumbers]],
        EXTREME,
        Fold::Max,
    ),
    fold((Id::Any, "any(xs): bool", "whether some item is true"), &[&[Bools]], BOOL, Fold::Any),
    fold((Id::All, "all(xs): bool", "whether every item is true"), &[&[Bools]], BOOL, Fold::All),
    fold((Id::First, "first(xs): item", "the first item; `none` of nothing"), &[&[Items]], ITEM, Fold::First),
    fold((Id::Last, "last(xs): item", "the last item; `none` of nothing"), &[&[Items]], ITEM, Fold::Last),
    fold((Id::Only, "only(xs): item", "the item; an error unless there is exactly one"), &[&[Items]], ITEM, Fold::Only),
    function((Id::Sort, "sort(xs): list", "the items in ascending order"), &[&[Items]], ITEMS, collections::sort),
    function((Id::Reverse, "reverse(xs): list", "the items, last first"), &[&[Items]], ITEMS, collections::reverse),
    function(
        (Id::Take, "take(xs, n): list", "the first `n` items, or all"),
        &[&[Items, Int]],
        ITEMS,
        collections::take,
    ),
    function(
        (Id::Values, "values(layer), values(map): list", "its values, in the order of its places or keys"),
        &[&[Valued]],
        |arguments| {
            Type::list_of(
                arguments[0]
                    .map_parts()
                    .map(|[_, value]| value.clone())
                    .or(arguments[0].carried())
                    .unwrap_or(Type::Unknown),
            )
        },
        collections::values,
    ),
    function(
        (Id::Zip, "zip(xs, ys): list of pairs", "the items side by side, as far as both go"),
        &[&[Items, Items]],
        |arguments| Type::list_of(Type::Tuple([ITEM(arguments), ITEM(&arguments[1..])].into())),
        collections::zip,
    ),
    function(
        (Id::Transpose, "transpose(rows): list", "the columns of a list of texts or of lists"),
        &[&[Param::Rows]],
        |arguments| arguments[0].clone(),
        collections::transpose,
    ),
    function(
        (Id::Tally, "tally(xs): map", "how often each item comes; for cells or edges, as a valued layer"),
        &[&[Items]],
        |arguments| match ITEM(arguments) {
            Type::Cell => Type::Layer(PlaceKind::Cell, Carries::Int),
            Type::Edge => Type::Layer(PlaceKind::Edge, Carries::Int),
            item => Type::map_of(item, Type::Int),
        },
        collections::tally,
    ),
    function(
        (Id::Combinations, "combinations(xs, k): list of lists", "every choice of `k` items, each in the order given"),
        &[&[Items, Int]],
        |arguments| Type::list_of(ITEMS(arguments)),
        arrangements::combinations,
    ),
    function((Id::Abs, "abs(number): number", "the number without its sign"), &[&[Number]], NUMBER, numbers::abs),
    function((Id::Sign, "sign(number): int", "-1, 0 or 1"), &[&[Number]], INT, numbers::sign),
    function(
        (
            Id::Pow,
            "pow(base, exponent), pow(base, exponent, modulus): number",
            "the power; with a modulus its remainder, and then the exponent -1 gives the inverse, or `none`",
        ),
        &[&[Number, Number], &[Int, Int, Int]],
        NUMBER,
        numbers::pow,
    ),
    function(
        (Id::Sqrt, "sqrt(number): real", "the square root; `none` below 0"),
        &[&[Number]],
        |_| Type::Real,
        numbers::sqrt,
    ),
    function(
        (
            Id::Int,
            "int(x), int(digits, base): int",
            "the int that a text or a list of digits spells, or `none`; a real rounded down; 1 or 0 for a bool",
        ),
        &[&[Param::Convertible], &[Param::Digits, Int]],
        INT,
        numbers::int,
    ),
    fold(
        (Id::Gcd, "gcd(a, b, …), gcd(xs): int", "the greatest common divisor"),
        &[&[Ints], &[Int, MoreInts]],
        INT,
        Fold::Gcd,
    ),
    fold(
        (Id::Lcm, "lcm(a, b, …), lcm(xs): int", "the least common multiple"),
        &[&[Ints], &[Int, MoreInts]],
        INT,
        Fold::Lcm,
    ),
    function(
        (Id::Join, "join(xs, separator): text", "the items as they print, with the separator between them"),
        &[&[Items, Text]],
        TEXT,
        collections::join,
    ),
    function(
        (
            Id::Split,
            "split(text), split(text, separator): list of texts",
            "the words, or the parts between the separators",
        ),
        &[&[Text], &[Text, Text]],
        TEXTS,
        collections::split,
    ),
    expanded((Id::Initial, "initial(x): any", "the value on the board as it was before the first move"), &[&[Any]]),
    function((Id::Upper, "upper(text): text", "the text in capitals"), &[&[Text]], TEXT, |context, arguments| {
        collections::recase(context, &arguments[0], str::to_uppercase)
    }),
    function((Id::Lower, "lower(text): text", "the text in small letters"), &[&[Text]], TEXT, |context, arguments| {
        collections::recase(context, &arguments[0], str::to_lowercase)
    }),
    expanded(
        (Id::Past, "past(cell, direction, cells): cell", "the first cell after it that is not one of these, or `none`"),
        &[&[Param::Cell, Param::Direction, Cells]],
    ),
    function(
        (Id::Angle, "angle(direction): real", "the degrees clockwise from north, below 360; `none` for `stay`"),
        &[&[Param::Direction]],
        |_| Type::Real,
        geometry::angle,
    ),
    expanded(
        (Id::Mirror, "mirror(x), mirror(layer, blocks): as given", "whatever `left` takes, with east and west swapped"),
        &[&[Any], &[Any, Any]],
    )
    .needing(Needs::Squares),
    expanded(
        (Id::Flip, "flip(x), flip(layer, blocks): as given", "whatever `left` takes, with north and south swapped"),
        &[&[Any], &[Any, Any]],
    )
    .needing(Needs::Squares),
    expanded((Id::Turns, "turns(x): list", "`x` after 0, 1, 2 and 3 turns to the right"), &[&[Any]])
        .needing(Needs::Squares),
    expanded(
        (Id::Symmetries, "symmetries(x): list", "the four `turns` of `x`, and then those of its `mirror`"),
        &[&[Any]],
    )
    .needing(Needs::Squares),
    function(
        (
            Id::Blocks,
            "blocks(rows, height, width), blocks(layer, height, width): list",
            "rows cut into a list of rows of blocks, or a layer cut into a list of parts",
        ),
        &[&[Param::Rows, Int, Int]],
        |arguments| Type::list_of(Type::list_of(arguments[0].clone())),
        blocks::of_rows,
    ),
    function(
        (Id::Stitch, "stitch(blocks): list of rows", "the rows that a list of rows of blocks makes together"),
        &[&[Param::Blocks]],
        |arguments| ITEM(&[ITEM(arguments)]),
        blocks::stitch,
    ),
    function(
        (
            Id::Matrix,
            "matrix(layer), matrix(layer, missing): list of lists",
            "the layer's value at each cell of the grid, row by row; for a plain layer 1 or 0",
        ),
        &[&[Cells], &[Cells, Any]],
        |arguments| Type::list_of(Type::list_of(arguments[0].carried().unwrap_or(Type::Int))),
        drawing::matrix,
    )
    .needing(Needs::Grid),
    expanded((Id::Length, "length(xs): int", "the number of items, even if they are bools"), &[&[Items]]),
    expanded((Id::Known, "known(xs): list", "the items that are not `none`"), &[&[Items]]),
    function(
        (Id::Index, "index(xs, item): int", "where the item first comes, or in a text the part, from 0; or `none`"),
        &[&[Items, Any]],
        INT,
        collections::index,
    ),
    expanded((Id::Enumerate, "enumerate(xs): list of pairs", "each item after its index"), &[&[Items]]),
    function(
        (Id::Group, "group(item for … by key): map", "for each key, the list of the items that have it"),
        &[&[Any]],
        |_| Type::Error,
        keyed::group,
    ),
    function(
        (
            Id::Permutations,
            "permutations(xs), permutations(xs, k): list of lists",
            "every order of the items, or of `k` of them",
        ),
        &[&[Items], &[Items, Int]],
        |arguments| Type::list_of(ITEMS(arguments)),
        arrangements::permutations,
    ),
    function(
        (
            Id::Choices,
            "choices(xs, k): list of lists",
            "every list of `k` of the items, in which an item may come again",
        ),
        &[&[Items, Int]],
        |arguments| Type::list_of(ITEMS(arguments)),
        arrangements::choices,
    ),
    fold(
        (Id::Xor, "xor(a, b, …), xor(xs): int", "the exclusive or of the bits"),
        &[&[Ints], &[Int, MoreInts]],
        INT,
        Fold::Xor,
    ),
    function(
        (
            Id::Digits,
            "digits(n), digits(n, base), digits(n, base, width): list of ints",
            "the digits of an int that is not negative, highest first, filled up with zeros to the width",
        ),
        &[&[Int], &[Int, Int], &[Int, Int, Int]],
        |_| Type::list_of(Type::Int),
        numbers::digits,
    ),
    function(
        (Id::Code, "code(text): int", "the code point of a character; `none` for any other text"),
        &[&[Text]],
        INT,
        numbers::code,
    ),
    function(
        (Id::Char, "char(n): text", "the character with this code point, or `none`"),
        &[&[Int]],
        TEXT,
        numbers::character,
    ),
    function(
        (Id::Json, "json(x): text", "the value in JSON, with every tuple, cell and collection as an array"),
        &[&[Any]],
        TEXT,
        json::json,
    ),
];

const fn unnamed(id: Id, code: fn(&mut Context, &[Value]) -> Result<Value>) -> Builtin {
    variant(id, "table()", Code::Function(code)).needing(Needs::Grid)
}

/// What the checker calls in the place of a named built-in, for some of the types that it takes.
const fn variant(id: Id, signature: &'static str, code: Code) -> Builtin {
    entry((id, signature, ""), &[], |_| Type::Unknown, code)
}

/// The functions that only the checker and rewriting call. A puzzle file cannot name them.
pub(super) static UNNAMED: &[Builtin] = &[
    unnamed(Id::RayTables, running::ray_tables),
    unnamed(Id::RayTable, running::ray_table),
    unnamed(Id::MemberTable, running::member_table),
    unnamed(Id::ValueTable, running::value_table),
    unnamed(Id::TotalInBox, running::total_in_box),
    unnamed(Id::AreaOfBox, running::area_of_box),
    unnamed(Id::DistanceTransform, running::distance_transform),
    unnamed(Id::Widened, geometry::widened),
    unnamed(Id::UnionOfRays, running::union_of_rays),
    unnamed(Id::ExtremeTables, extremes::tables),
    unnamed(Id::ExtremeInBox, extremes::in_box),
    unnamed(Id::ClearCorners, running::clear_corners),
    variant(Id::LeastByKey, "least_by_key()", Code::Fold(Fold::MinByKey)),
    variant(Id::GreatestByKey, "greatest_by_key()", Code::Fold(Fold::MaxByKey)),
    variant(Id::SortedByKey, "sorted_by_key()", Code::Function(keyed::sort)),
    variant(Id::TurnedShape, "turned()", Code::Function(turning::shape)),
    variant(Id::TurnedPlaces, "turned()", Code::Function(turning::places)).needing(Needs::Grid),
    variant(Id::BlocksOfLayer, "blocks()", Code::Function(blocks::of_layer)).needing(Needs::Grid),
    variant(Id::SumOfDirections, "sum()", Code::Function(geometry::sum_of_directions)),
    variant(Id::ProductModulo, "product()", Code::Function(numbers::product_modulo)),
];
