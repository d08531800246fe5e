package dev.tally.query.question;

import dev.tally.fault.SettingException;

/** A wrong part of a question. Its message names the flag; HTTP names the parameter. */
public final class BadParameterException extends SettingException {
    private final String parameter;
    private final String problem;

    /** The problem reads on from the parameter's name. */
    public BadParameterException(String parameter, String problem) {
        super(switch (parameter) {
                    case "entity" -> "an id";
                    case "zone" -> "--in-zone";
                    default -> "--" + parameter;
                }
                + " " + problem);
        this.parameter = parameter;
        this.problem = problem;
    }

    public String parameter() {
        return parameter;
    }

    public String problem() {
        return problem;
    }
}
