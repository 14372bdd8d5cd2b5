/** Files that a Bourne shell runs or sources. */
export const SCRIPTS = /\.sh$|[/.](bashrc|profile|bash_profile|rc\.local)$|\/cron\.\w+ly\//;
export const SHEBANG = /^#!.*[/ ](?:ba|da)?sh\b/;
