package forge

// Policy approves the issues that Drover files by itself. No login on GitHub has a space.
const Policy Login = "the policy"
