import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** Emits random, well-typed expressions. A type is given by its descriptor. */
abstract class RandomExpressions implements Opcodes {
  /** Its cost is a rough bound on the operations that one call runs. */
  record Callee(String owner, String name, String descriptor, long cost) {}

  record Local(String type, int slot) {}

  static final String NODE_CLASS = "Model$Node";
  static final String NODE = "L" + NODE_CLASS + ";";
  static final long MAX_COST = 3000;
  private static final String[] NUMBERS = {"I", "J", "F", "D"};
  private static final String[] CLASSES = {"Model$Leaf", "Model$Branch", "Model$Twig", "Model$Thorn"};
  /** Methods that a compiler may treat specially: class, name and descriptor. */
  private static final String[] LIBRARY = {
      "Math min (II)I", "Math max (II)I", "Math abs (I)I", "Math min (JJ)J", "Math max (JJ)J", "Math abs (J)J",
      "Math min (FF)F", "Math max (DD)D", "Math abs (F)F", "Math abs (D)D", "Math sqrt (D)D", "Math floor (D)D",
      "Math ceil (D)D", "Math rint (D)D", "Math round (D)J", "Math round (F)I", "Math multiplyHigh (JJ)J",
      "Math addExact (II)I", "Integer bitCount (I)I", "Long bitCount (J)I", "Integer numberOfLeadingZeros (I)I",
      "Long numberOfLeadingZeros (J)I", "Integer numberOfTrailingZeros (I)I", "Long numberOfTrailingZeros (J)I",
      "Integer reverseBytes (I)I", "Long reverseBytes (J)J", "Integer rotateLeft (II)I", "Long rotateRight (JI)J",
      "Integer compareUnsigned (II)I", "Long compare (JJ)I", "Double compare (DD)I", "Float floatToIntBits (F)I",
      "Double doubleToLongBits (D)J", "Float intBitsToFloat (I)F", "Double longBitsToDouble (J)D"};

  final Random random;
  final List<Local> variables = new ArrayList<>();
  /** The counters of the loops around this point, which only their loops write. */
  final List<Local> counters = new ArrayList<>();
  private final List<Callee> callees;
  MethodVisitor code;
  int fuel;
  /** How many times this point may run in one call. */
  long weight = 1;
  long cost;
  /** The verifier allows no backward branch while an object awaits its constructor. */
  int unconstructed;

  RandomExpressions(Random random, List<Callee> callees, int fuel) {
    this.random = random;
    this.callees = callees;
    this.fuel = fuel;
  }

  /** A statement in the midst of an expression, so with operands pending. */
  abstract void interlude();

  static String anyType(Random random) {
    int choice = random.nextInt(16);
    return choice < 5 ? "I" : choice < 8 ? "J" : choice < 9 ? "F" : choice < 11 ? "D" : choice < 13 ? NODE : "["
        + anyElement(random);
  }

  static String anyElement(Random random) {
    int choice = random.nextInt(11);
    return choice > 8 ? NODE : "ZBCSIIJFD".substring(choice, choice + 1);
  }

  static String onStack(String type) {
    return "ZBCS".contains(type) ? "I" : type;
  }

  static int opcode(String type, int intOpcode) {
    return Type.getType(type).getOpcode(intOpcode);
  }

  static boolean isWide(String type) {
    return type.equals("J") || type.equals("D");
  }

  boolean oneIn(int count) {
    return random.nextInt(count) == 0;
  }

  <T> T pick(T[] choices) {
    return choices[random.nextInt(choices.length)];
  }

  int pickOpcode(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Null if there is none. */
  Local variable(String type) {
    List<Local> matching = new ArrayList<>();
    for (Local local : variables) {
      if (local.type.equals(type)) matching.add(local);
    }
    return matching.isEmpty() ? null : matching.get(random.nextInt(matching.size()));
  }

  void load(Local local) {
    code.visitVarInsn(opcode(local.type, ILOAD), local.slot);
  }

  void store(Local local) {
    code.visitVarInsn(opcode(local.type, ISTORE), local.slot);
  }

  void push(int value) {
    if (value >= -1 && value <= 5) {
      code.visitInsn(ICONST_0 + value);
    } else if (value == (short) value) {
      code.visitIntInsn(value == (byte) value ? BIPUSH : SIPUSH, value);
    } else {
      code.visitLdcInsn(value);
    }
  }

  void apply(int operand, int opcode) {
    push(operand);
    code.visitInsn(opcode);
  }

  void callModel(String name, String descriptor) {
    code.visitMethodInsn(INVOKESTATIC, "Model", name, descriptor, false);
  }

  Label here() {
    Label label = new Label();
    code.visitLabel(label);
    return label;
  }

  /** Accounts for one more operation. Each has a line of its own, which stack traces then check. */
  void spend() {
    fuel--;
    cost += weight;
    code.visitLineNumber(random.nextInt(60000), here());
  }

  void expression(String type, int depth) {
    if (depth <= 0 || fuel <= 0) {
      leaf(type);
      return;
    }
    spend();
    switch (random.nextInt(24)) {
      case 0, 1 -> leaf(type);
      case 2 -> conditional(type, depth - 1);
      case 3 -> {
        Local local = variable(type);
        expression(type, depth - 1);
        if (local != null) {
          code.visitInsn(isWide(type) ? DUP2 : DUP);
          store(local);
        }
      }
      case 4 -> {
        expression(type, depth - 1);
        if (unconstructed == 0) interlude();
      }
      case 5 -> shuffled(type, depth - 1);
      case 6, 7, 8 -> {
        if (!callHelper(type, depth - 1)) expression(type, depth);
      }
      default -> {
        if (type.startsWith("[")) {
          array(type, depth - 1);
        } else if (oneIn(4)) {
          access(type.equals("I") && oneIn(2) ? pick(new String[] {"Z", "B", "C", "S"}) : type, false, depth - 1);
        } else if (type.equals(NODE)) {
          node(depth - 1);
        } else {
          number(type, depth - 1);
        }
      }
    }
  }

  void leaf(String type) {
    Local local = variable(type);
    if (type.equals("I") && !counters.isEmpty() && oneIn(3)) local = counters.get(random.nextInt(counters.size()));
    if (local != null && (type.length() > 1 || !oneIn(4))) {
      load(local);
      return;
    }
    switch (type) {
      case "I" -> push(Model.someInt(random));
      case "J" -> code.visitLdcInsn(Model.someLong(random));
      case "F" -> code.visitLdcInsn((float) Model.someDouble(random));
      case "D" -> code.visitLdcInsn(Model.someDouble(random));
      case NODE -> construct(0);
      default -> newArray(type, 0);
    }
  }

  /** Jumps to the label if it fails. */
  void condition(Label otherwise, int depth) {
    switch (random.nextInt(10)) {
      case 0 -> {
        expression(NODE, depth);
        code.visitJumpInsn(pickOpcode(IFNULL, IFNONNULL), otherwise);
      }
      case 1 -> {
        expression(NODE, depth);
        expression(NODE, depth);
        code.visitJumpInsn(pickOpcode(IF_ACMPEQ, IF_ACMPNE), otherwise);
      }
      case 2 -> {
        condition(otherwise, depth - 1);
        condition(otherwise, depth - 1);
      }
      case 3, 4, 5 -> {
        expression("I", depth);
        expression("I", depth);
        code.visitJumpInsn(IF_ICMPEQ + random.nextInt(6), otherwise);
      }
      default -> {
        if (oneIn(3)) expression("I", depth); else comparison(depth);
        code.visitJumpInsn(IFEQ + random.nextInt(6), otherwise);
      }
    }
  }

  private void comparison(int depth) {
    int choice = random.nextInt(6);
    if (choice == 5) {
      expression(NODE, depth);
      code.visitTypeInsn(INSTANCEOF, oneIn(3) ? "Model$Marked" : pick(CLASSES));
      return;
    }
    String type = NUMBERS[(choice + 3) / 2];
    expression(type, depth);
    expression(type, depth);
    code.visitInsn(LCMP + choice);
  }

  private void conditional(String type, int depth) {
    Label otherwise = new Label();
    Label end = new Label();
    condition(otherwise, depth);
    expression(type, depth);
    code.visitJumpInsn(GOTO, end);
    code.visitLabel(otherwise);
    expression(type, depth);
    code.visitLabel(end);
  }

  /** Moves the value past another, in the ways that javac seldom does. */
  private void shuffled(String type, int depth) {
    String other = anyType(random);
    expression(other, depth);
    expression(type, depth);
    if (!isWide(type) && !isWide(other) && oneIn(2)) {
      code.visitInsn(SWAP);
    } else {
      code.visitInsn(isWide(type) ? (isWide(other) ? DUP2_X2 : DUP2_X1) : (isWide(other) ? DUP_X2 : DUP_X1));
      code.visitInsn(isWide(type) ? POP2 : POP);
    }
    note(other);
  }

  /** Adds the value on the stack to the checksum. */
  void note(String type) {
    if (type.equals("I")) code.visitInsn(I2L);
    if (type.equals("F")) code.visitInsn(F2D);
    callModel("note", "IJ".contains(type) ? "(J)V" : "FD".contains(type) ? "(D)V" : "(Ljava/lang/Object;)V");
  }

  private void arguments(String descriptor, int depth) {
    for (Type parameter : Type.getArgumentTypes(descriptor)) expression(parameter.getDescriptor(), depth);
  }

  boolean callHelper(String type, int depth) {
    for (Callee callee : callees) {
      if (!callee.descriptor.endsWith(")" + type) || cost + weight * callee.cost > MAX_COST || oneIn(4)) continue;
      cost += weight * callee.cost;
      arguments(callee.descriptor, Math.min(depth, 1));
      code.visitMethodInsn(INVOKESTATIC, callee.owner, callee.name, callee.descriptor, false);
      return true;
    }
    return false;
  }

  private void callNode(String name, String descriptor, int depth) {
    boolean throughInterface = (name.equals("area") || name.equals("scale")) && !oneIn(3);
    expression(NODE, depth);
    arguments(descriptor, depth);
    code.visitMethodInsn(throughInterface ? INVOKEINTERFACE : INVOKEVIRTUAL,
        throughInterface ? "Model$Shape" : NODE_CLASS,
        name, descriptor, throughInterface);
  }

  private void number(String type, int depth) {
    boolean integral = "IJ".contains(type);
    switch (random.nextInt(14)) {
      case 0, 1 -> {
        int from = random.nextInt(4);
        int to = "IJFD".indexOf(type);
        expression(NUMBERS[from], depth);
        code.visitInsn(from != to ? I2L + 3 * from + (to > from ? to - 1 : to)
            : type.equals("I") ? pickOpcode(I2B, I2C, I2S, INEG) : opcode(type, INEG));
      }
      case 2 -> {
        String[] words;
        do words = pick(LIBRARY).split(" "); while (!words[2].endsWith(type));
        arguments(words[2], depth);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/" + words[0], words[1], words[2], false);
      }
      case 3 -> {
        switch (type) {
          case "I" -> callNode(oneIn(4) ? "bump" : "area", "(I)I", depth);
          case "J" -> callNode("weigh", "(JI)J", depth);
          default -> callNode("scale", "(DF)D", depth);
        }
        if (type.equals("F")) code.visitInsn(D2F);
      }
      case 4, 5 -> {
        expression(type, depth);
        expression(type, oneIn(2) ? 0 : depth);
        if (integral && !oneIn(12)) {
          if (type.equals("I")) push(1); else code.visitInsn(LCONST_1);
          code.visitInsn(opcode(type, IOR));
        }
        code.visitInsn(opcode(type, pickOpcode(IDIV, IREM)));
      }
      case 6 -> {
        if (!integral) {
          leaf(type);
          return;
        }
        expression(type, depth);
        // A constant divisor, which a compiler turns into shifts or a multiplication.
        long divisor = Model.someLong(random);
        if (type.equals("I")) push((int) divisor == 0 ? 10 : (int) divisor);
            else code.visitLdcInsn(divisor == 0 ? 10 : divisor);
        code.visitInsn(opcode(type, pickOpcode(IDIV, IREM, IMUL)));
      }
      case 7 -> {
        if (!type.equals("I")) {
          leaf(type);
        } else if (oneIn(2)) {
          comparison(depth);
        } else {
          expression("[" + anyElement(random), depth);
          code.visitInsn(ARRAYLENGTH);
        }
      }
      default -> {
        int operation = integral ? pickOpcode(IADD, IADD, ISUB, IMUL, IAND, IOR, IXOR, ISHL, ISHR, IUSHR)
            : pickOpcode(IADD, ISUB, IMUL);
        expression(type, depth);
        expression(operation >= ISHL && operation <= IUSHR ? "I" : type, oneIn(3) ? 0 : depth);
        code.visitInsn(opcode(type, operation));
      }
    }
  }

  private void construct(int depth) {
    String name = pick(CLASSES);
    code.visitTypeInsn(NEW, name);
    code.visitInsn(DUP);
    unconstructed++;
    expression("I", depth);
    unconstructed--;
    code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "(I)V", false);
  }

  private void node(int depth) {
    switch (random.nextInt(12)) {
      case 0, 1, 2 -> construct(depth);
      case 3, 4 -> callNode("follow", "(I)" + NODE, depth);
      case 5 -> {
        arguments("(" + NODE + "I)V", depth);
        callModel("maybeNull", "(" + NODE + "I)" + NODE);
      }
      case 6 -> {
        expression(NODE, depth);
        code.visitTypeInsn(CHECKCAST, oneIn(4) ? pick(CLASSES) : oneIn(2) ? "Model$Leaf" : "Model$Shape");
        code.visitTypeInsn(CHECKCAST, NODE_CLASS);
      }
      default -> {
        expression("I", depth);
        callModel("node", "(I)" + NODE);
      }
    }
  }

  private void newArray(String type, int depth) {
    if (type.endsWith(";")) {
      expression("I", depth);
      callModel("nodes", "(I)" + type);
      return;
    }
    if (oneIn(4)) {
      expression("I", depth);
      apply(15, IAND);
      apply(depth > 0 && oneIn(8) ? -1 : Model.LENGTH, IADD);
    } else {
      push(Model.LENGTH);
    }
    code.visitIntInsn(NEWARRAY, T_BOOLEAN + "ZCFDBSIJ".indexOf(type.charAt(1)));
  }

  private void array(String type, int depth) {
    switch (random.nextInt(6)) {
      case 0 -> newArray(type, depth);
      case 1 -> {
        expression(type, depth);
        code.visitMethodInsn(INVOKEVIRTUAL, type, "clone", "()Ljava/lang/Object;", false);
        code.visitTypeInsn(CHECKCAST, type);
      }
      default -> leaf(type);
    }
  }

  /** Seldom out of bounds. */
  void index(int depth) {
    if (!counters.isEmpty() && oneIn(2)) {
      load(counters.get(random.nextInt(counters.size())));
      if (oneIn(16)) apply(random.nextInt(3) - 1, IADD);
    } else if (oneIn(3)) {
      push(random.nextInt(Model.LENGTH));
    } else {
      expression("I", depth);
      apply(oneIn(30) ? -25 : Model.LENGTH - 1, IAND);
    }
  }

  /** Reads or writes a field, a static or an element. A narrow one is given a whole int, which it must truncate. */
  void access(String type, boolean isWrite, int depth) {
    int place = random.nextInt(5);
    if (place < 2) {
      expression("[" + type, Math.min(depth, 1));
      index(depth);
    } else if (place < 4) {
      expression(NODE, oneIn(2) ? 0 : depth);
    }
    if (isWrite) expression(onStack(type), depth);
    if (place < 2) {
      code.visitInsn(opcode(type, isWrite ? IASTORE : IALOAD));
    } else {
      String name = ("IJDL".indexOf(type.charAt(0)) >= 0 && oneIn(6) ? "v" : "") + type.charAt(0);
      int opcode = (place < 4 ? GETFIELD : GETSTATIC) + (isWrite ? 1 : 0);
      code.visitFieldInsn(opcode, place < 4 ? NODE_CLASS : "Model", name, type);
    }
  }
}
