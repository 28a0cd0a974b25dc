import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.Type;

/** Emits one random method, which always ends. */
final class RandomStatements extends RandomExpressions {
  private static final String[] CAUGHT = {"RuntimeException", "RuntimeException", "ArithmeticException",
      "NullPointerException", "IndexOutOfBoundsException", "ClassCastException", "IllegalStateException"};

  private String result;
  private int nextSlot;
  private int nesting;
  /** A handler starts with an empty stack, so there is no `try` while operands are pending. */
  private boolean operandsPending;
  /** Where `break` and `continue` may go. Null if a jump would skip a clean-up or leave operands behind. */
  private Label[] exits;
  private boolean mayReturn = true;

  RandomStatements(Random random, List<Callee> callees, int fuel) {
    super(random, callees, fuel);
  }

  Callee method(ClassWriter writer, String owner, int access, String name, String descriptor) {
    code = writer.visitMethod(access, name, descriptor, null, null);
    result = Type.getReturnType(descriptor).getDescriptor();
    nextSlot = (access & ACC_STATIC) != 0 ? 0 : 1;
    for (Type parameter : Type.getArgumentTypes(descriptor)) variables.add(newLocal(parameter.getDescriptor()));
    // Slots past 255 need the `wide` prefix.
    if (oneIn(20)) nextSlot += 250;
    for (int count = random.nextInt(Math.min(fuel / 4, 36) + 1); count > 0; count--) {
      Local local = newLocal(anyType(random));
      expression(local.type(), 1);
      store(local);
      variables.add(local);
    }
    while (fuel > 0) {
      if (oneIn(3)) tryCatch(); else statement();
    }
    for (Local local : variables) {
      if (oneIn(4)) continue;
      load(local);
      note(local.type());
      cost += 4;
    }
    fuel = 3;
    leave();
    code.visitMaxs(0, 0);
    return new Callee(owner, name, descriptor, cost);
  }

  private Local newLocal(String type) {
    Local local = new Local(type, nextSlot);
    nextSlot += isWide(type) ? 2 : 1;
    return local;
  }

  private void leave() {
    expression(result, 2);
    code.visitInsn(opcode(result, IRETURN));
  }

  @Override
  void interlude() {
    boolean wasPending = operandsPending;
    Label[] outerExits = exits;
    operandsPending = true;
    exits = null;
    statement();
    operandsPending = wasPending;
    exits = outerExits;
  }

  private void block() {
    nesting++;
    for (int count = 1 + random.nextInt(3); count > 0; count--) statement();
    nesting--;
  }

  /** A block that is left only at its end, or by an exception. */
  private void sealedBlock() {
    boolean couldReturn = mayReturn;
    Label[] outerExits = exits;
    mayReturn = false;
    exits = null;
    block();
    mayReturn = couldReturn;
    exits = outerExits;
  }

  private void statement() {
    spend();
    int depth = 1 + random.nextInt(4);
    switch (random.nextInt(nesting < 4 && fuel > 0 ? 30 : 13)) {
      case 0, 1, 2, 3, 4 -> {
        Local local = variables.isEmpty() ? newLocal("I") : variables.get(random.nextInt(variables.size()));
        expression(local.type(), depth);
        store(local);
      }
      case 5, 6, 7, 8 -> access(anyElement(random), true, depth);
      case 9 -> {
        Local local = variable("I");
        code.visitIincInsn(local != null ? local.slot() : initialized(0).slot(), (short) Model.someInt(random));
      }
      case 10, 11 -> {
        String type = anyType(random);
        if (!callHelper(type, depth)) expression(type, depth);
        if (oneIn(3)) code.visitInsn(isWide(type) ? POP2 : POP); else note(type);
      }
      case 12 -> arrayCopy();
      case 13, 14, 15 -> ifElse(depth);
      case 16, 17, 18, 19 -> loop();
      case 20 -> choice(depth);
      case 21 -> jump(depth);
      case 22, 23 -> aliasedAccesses();
      case 24, 25 -> arrayWalk();
      case 26 -> guardedLoop();
      default -> {
        if (operandsPending) loop();
        else if (oneIn(2)) tryCatch();
        else if (oneIn(2)) tryFinally();
        else synchronize();
      }
    }
  }

  private Local initialized(int value) {
    Local local = newLocal("I");
    push(value);
    store(local);
    return local;
  }

  private Local computed(String type, int depth) {
    Local local = newLocal(type);
    expression(type, depth);
    store(local);
    return local;
  }

  /** The first value or the second, by one bit of some int. */
  private Local either(String type, Runnable first, Runnable second) {
    Local local = newLocal(type);
    Label otherwise = new Label();
    Label end = new Label();
    leaf("I");
    apply(1 << random.nextInt(3), IAND);
    code.visitJumpInsn(IFEQ, otherwise);
    first.run();
    code.visitJumpInsn(GOTO, end);
    code.visitLabel(otherwise);
    second.run();
    code.visitLabel(end);
    store(local);
    return local;
  }

  /** Reads and writes one field or element, through two variables that sometimes name the same object. */
  private void aliasedAccesses() {
    String type = anyElement(random);
    String holder = oneIn(3) ? "[" + type : NODE;
    Local first = computed(holder, 1);
    Local[] holders = {first, either(holder, () -> load(first), () -> leaf(holder))};
    for (int count = 3 + random.nextInt(5); count > 0; count--) {
      boolean isWrite = oneIn(2);
      load(pick(holders));
      if (!holder.equals(NODE)) push(random.nextInt(2));
      if (isWrite) expression(onStack(type), random.nextInt(2));
      if (holder.equals(NODE)) {
        code.visitFieldInsn(isWrite ? PUTFIELD : GETFIELD, NODE_CLASS, type.substring(0, 1), type);
      } else {
        code.visitInsn(opcode(type, isWrite ? IASTORE : IALOAD));
      }
      if (!isWrite) note(onStack(type));
      if (oneIn(6)) block();
    }
  }

  /** A loop whose test proves only half of the bounds check: the index may start below zero, or overflow. */
  private void arrayWalk() {
    if (weight > Model.LENGTH || cost > MAX_COST) return;
    String type = anyElement(random);
    Local array = computed("[" + type, 1);
    Local index = either("I", () -> push(oneIn(6) ? -1 : 1), () -> push(0));
    Label end = new Label();
    Label top = here();
    load(index);
    load(array);
    code.visitInsn(ARRAYLENGTH);
    code.visitJumpInsn(IF_ICMPGE, end);
    weight *= Model.LENGTH;
    load(array);
    load(index);
    if (oneIn(2)) {
      expression(onStack(type), 2);
      code.visitInsn(opcode(type, IASTORE));
    } else {
      code.visitInsn(opcode(type, IALOAD));
      note(onStack(type));
    }
    if (oneIn(2)) block();
    weight /= Model.LENGTH;
    load(index);
    apply(oneIn(12) ? Integer.MAX_VALUE : 1 + random.nextInt(2), IADD);
    store(index);
    code.visitJumpInsn(GOTO, top);
    code.visitLabel(end);
  }

  /** A loop with an invariant load, which only a test inside the loop makes safe. */
  private void guardedLoop() {
    Local node = either(NODE, () -> code.visitInsn(ACONST_NULL), () -> leaf(NODE));
    Local counter = initialized(0);
    Label end = new Label();
    Label top = here();
    load(node);
    code.visitJumpInsn(IFNULL, end);
    load(node);
    code.visitFieldInsn(GETFIELD, NODE_CLASS, "J", "J");
    note("J");
    code.visitIincInsn(counter.slot(), 1);
    load(counter);
    push(3);
    code.visitJumpInsn(IF_ICMPLT, top);
    code.visitLabel(end);
  }

  private void arrayCopy() {
    String type = "[" + anyElement(random);
    for (int side = 0; side < 2; side++) {
      leaf(type);
      leaf("I");
      apply(3, IAND);
    }
    leaf("I");
    apply(oneIn(8) ? 7 : 5, IAND);
    code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V",
        false);
  }

  private void ifElse(int depth) {
    Label otherwise = new Label();
    Label end = new Label();
    condition(otherwise, depth / 2);
    block();
    code.visitJumpInsn(GOTO, end);
    code.visitLabel(otherwise);
    if (oneIn(2)) block();
    code.visitLabel(end);
  }

  private void jump(int depth) {
    Label stay = new Label();
    condition(stay, depth / 2);
    if (exits != null && !oneIn(4)) {
      code.visitJumpInsn(GOTO, pick(exits));
    } else {
      // Leaving often would keep the rest of the method from running.
      leaf("I");
      apply(7, IAND);
      push(6);
      code.visitJumpInsn(IF_ICMPNE, stay);
      if (mayReturn && oneIn(2)) {
        leave();
      } else {
        code.visitTypeInsn(NEW, "java/lang/IllegalStateException");
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/IllegalStateException", "<init>", "()V", false);
        code.visitInsn(ATHROW);
      }
    }
    code.visitLabel(stay);
  }

  /** Counts up or down, with the test first or last, and sometimes has a second way in. */
  private void loop() {
    // A long loop is compiled, and entered, in mid-run.
    boolean isLong = weight == 1 && cost < MAX_COST && oneIn(12);
    int trips = isLong ? 300 : Model.LENGTH;
    if (!isLong && (weight > trips || cost > MAX_COST)) return;
    int step = oneIn(4) ? 2 : 1;
    boolean up = !oneIn(4);
    Local counter = initialized(up ? random.nextInt(2) : trips - 1);
    Local limit = newLocal("I");
    Local array = isLong || !up ? null : variable("[" + anyElement(random));
    if (array != null) {
      load(array);
      code.visitInsn(ARRAYLENGTH);
    } else if (up && !isLong && oneIn(2)) {
      leaf("I");
      apply(trips + 1, IREM);
    } else {
      push(up ? trips : -1);
    }
    store(limit);

    Label top = new Label();
    Label next = new Label();
    Label end = new Label();
    Label[] outerExits = exits;
    exits = outerExits != null && oneIn(4) ? outerExits : new Label[] {next, end};
    if (oneIn(10)) condition(next, 0);
    boolean testFirst = !oneIn(4);
    code.visitLabel(top);
    if (testFirst) test(counter, limit, up ? IF_ICMPGE : IF_ICMPLE, end);
    weight *= trips;
    if (!isLong) counters.add(counter);
    int saved = isLong ? Math.max(fuel - 10, 0) : 0;
    fuel -= saved;
    block();
    fuel += saved;
    counters.remove(counter);
    weight /= trips;
    code.visitLabel(next);
    code.visitIincInsn(counter.slot(), up ? step : -step);
    if (testFirst) code.visitJumpInsn(GOTO, top); else test(counter, limit, up ? IF_ICMPLT : IF_ICMPGT, top);
    code.visitLabel(end);
    exits = outerExits;
  }

  private void test(Local counter, Local limit, int opcode, Label target) {
    load(counter);
    load(limit);
    code.visitJumpInsn(opcode, target);
  }

  private void choice(int depth) {
    Label[] cases = new Label[1 + random.nextInt(9)];
    int[] keys = new int[cases.length];
    boolean dense = oneIn(2);
    int key = oneIn(8) ? pickOpcode(Integer.MIN_VALUE, Integer.MAX_VALUE - 1000) : random.nextInt(6) - 3;
    for (int i = 0; i < cases.length; i++) {
      cases[i] = new Label();
      keys[i] = key;
      key += dense ? 1 : 1 + random.nextInt(oneIn(3) ? 100 : 3);
    }
    Label otherwise = new Label();
    Label end = new Label();
    expression("I", depth / 2);
    if (!oneIn(4)) apply(12, IREM);
    if (dense) code.visitTableSwitchInsn(keys[0], key - 1, otherwise, cases);
        else code.visitLookupSwitchInsn(otherwise, keys, cases);
    nesting += 2;
    for (Label each : cases) {
      code.visitLabel(each);
      if (!oneIn(4)) statement();
      if (!oneIn(4)) code.visitJumpInsn(GOTO, end);
    }
    code.visitLabel(otherwise);
    statement();
    nesting -= 2;
    code.visitLabel(end);
  }

  private void tryCatch() {
    Label done = new Label();
    Label start = here();
    block();
    code.visitJumpInsn(GOTO, done);
    Label end = here();
    for (int count = 1 + random.nextInt(2); count > 0; count--) {
      code.visitTryCatchBlock(start, end, here(), "java/lang/" + pick(CAUGHT));
      if (oneIn(2)) code.visitInsn(POP); else note(NODE);
      if (oneIn(2)) block();
      code.visitJumpInsn(GOTO, done);
    }
    code.visitLabel(done);
  }

  /** Runs the clean-up after the block, however that ends. */
  private void guarded(Runnable cleanUp, Label done) {
    Local thrown = newLocal("Ljava/lang/Throwable;");
    Label start = here();
    code.visitInsn(NOP);
    sealedBlock();
    Label end = here();
    cleanUp.run();
    code.visitJumpInsn(GOTO, done);
    code.visitTryCatchBlock(start, end, here(), null);
    store(thrown);
    cleanUp.run();
    load(thrown);
    code.visitInsn(ATHROW);
  }

  private void tryFinally() {
    Label subroutine = new Label();
    Label done = new Label();
    if (oneIn(2)) {
      guarded(this::sealedBlock, done);
    } else {
      guarded(() -> code.visitJumpInsn(JSR, subroutine), done);
      code.visitLabel(subroutine);
      Local address = newLocal(NODE);
      store(address);
      sealedBlock();
      code.visitVarInsn(RET, address.slot());
    }
    code.visitLabel(done);
  }

  private void synchronize() {
    Local lock = newLocal(NODE);
    Label done = new Label();
    expression(NODE, 1);
    code.visitInsn(DUP);
    store(lock);
    code.visitInsn(MONITORENTER);
    guarded(() -> {
      load(lock);
      code.visitInsn(MONITOREXIT);
    }, done);
    code.visitLabel(done);
  }
}
