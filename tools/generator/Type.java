import java.util.List;

/** The types of a generated program's variables. */
enum Type {
    INT("int"),
    LONG("long"),
    FLOAT("float"),
    DOUBLE("double"),
    BYTE("byte"),
    SHORT("short"),
    CHAR("char"),
    CELL("Cell"),
    PAIR("Pair"),
    SHAPE("Shape"),
    OBJECT("Object"),
    INT_BOX("Integer"),
    LONG_BOX("Long"),
    // Their classes depend on the program's species.
    VECTOR("var"),
    MASK("var"),
    INTS(INT),
    LONGS(LONG),
    FLOATS(FLOAT),
    DOUBLES(DOUBLE),
    BYTES(BYTE),
    SHORTS(SHORT),
    CHARS(CHAR),
    CELLS(CELL);

    // Repeats make a type more likely.
    static final List<Type> NUMBERS = List.of(INT, INT, INT, INT, LONG, LONG, FLOAT, DOUBLE);
    static final List<Type> STORED_NUMBERS =
            List.of(INT, INT, INT, LONG, FLOAT, DOUBLE, BYTE, SHORT, CHAR);
    static final List<Type> REFERENCES =
            List.of(CELL, CELL, CELL, CELL, PAIR, PAIR, SHAPE, OBJECT, INT_BOX, LONG_BOX, CELLS);

    final String source;
    final Type element;

    Type(String source) {
        this.source = source;
        element = null;
    }

    Type(Type element) {
        source = element.source + "[]";
        this.element = element;
    }

    boolean isNumber() { return compareTo(CHAR) <= 0; }

    boolean isFloating() { return this == FLOAT || this == DOUBLE; }

    boolean isNarrow() { return this == BYTE || this == SHORT || this == CHAR; }

    Type array() { return valueOf(name() + "S"); }

    /** The name of the field of Cell, or of Globals, that has this type. */
    String field() {
        return "a" + name().charAt(0) + name().substring(1).toLowerCase().replace("_box", "Box");
    }
}
